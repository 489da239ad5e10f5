"""Inserts that update the row instead, if the table has one with the same primary key."""

import random
from collections.abc import Sequence

from storage.engine.sql import OverRows, inserting
from storage.models import Table

_SHARDS = 8


def replacing(model: type[Table], columns: Sequence[str]) -> OverRows:
    """The new values take the place of the stored ones."""
    return _upserting(model, columns, "{column} = excluded.{column}")


def adding_up(model: type[Table], columns: Sequence[str]) -> OverRows:
    """The new values are added to the stored ones."""
    return _upserting(model, columns, "{column} = {table}.{column} + excluded.{column}")


def any_shard() -> int:
    """A total is spread over several rows, so that transactions seldom queue for one."""
    return random.randrange(_SHARDS)


def _upserting(model: type[Table], columns: Sequence[str], assignment: str) -> OverRows:
    key = [field.name for field in model._meta.get_primary_keys()]
    assignments = ", ".join(
        assignment.format(table=model._meta.table_name, column=column)
        for column in columns
        if column not in key
    )
    return inserting(model, columns, f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET {assignments}")
