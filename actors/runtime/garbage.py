"""Spares a busy process most of the garbage collector's work."""

import gc

# Rows and values are freed as they fall out of use. Only cycles wait for a collection.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def collect_seldom() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
