"""The rules: requests, settings, routing, rendering and statuses. Nothing here does I/O."""
