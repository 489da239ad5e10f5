"""Deletes what is old or is to be erased, and keeps what must outlast it."""
