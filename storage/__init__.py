"""The schema and every query. Nothing outside this package writes a status."""
