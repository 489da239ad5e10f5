"""Statements over sets of rows. The pipeline's SQL is fixed text: building queries cost more
than running them."""

from collections.abc import Iterator, Sequence, Sized
from typing import Any, TypeVar

from storage.database import Statement

T = TypeVar("T")

# Keeps a statement under SQLite's limit of 32,766 parameters.
_ROWS_PER_STATEMENT = 1000


def placeholders(values: Sized) -> str:
    return ",".join("?" * len(values))


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    for start in range(0, len(items), _ROWS_PER_STATEMENT):
        yield items[start : start + _ROWS_PER_STATEMENT]


def for_values(template: str, rows: Sequence[Sequence[Any]]) -> list[Statement]:
    """Fills `{values}` with the rows. Both engines call their columns column1, column2, …"""
    return [
        (
            template.format(
                values="VALUES " + ",".join([f"({placeholders(batch[0])})"] * len(batch))
            ),
            [value for row in batch for value in row],
        )
        for batch in batches(rows)
    ]


def for_ids(template: str, ids: Sequence[Any]) -> list[Statement]:
    """Fills `{ids}` with the list."""
    return [(template.format(ids=placeholders(batch)), batch) for batch in batches(ids)]


def insert(table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[Statement]:
    return for_values(f"INSERT INTO {table} ({', '.join(columns)}) {{values}}", rows)
