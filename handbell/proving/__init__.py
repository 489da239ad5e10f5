"""Proves a live provider by sending it one message, for `handbell check --send-to`."""
