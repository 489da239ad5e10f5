"""Handbell beside the stacks that people use instead. Run it with `make bench`."""
