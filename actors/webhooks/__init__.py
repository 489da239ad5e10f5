"""Sends the feed's events to webhooks, on threads that no delivery waits for."""
