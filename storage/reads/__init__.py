"""Queries that only look."""
