"""Batches: many requests under one name, with their members and their counts."""
