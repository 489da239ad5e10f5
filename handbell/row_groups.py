"""Reads a file of people a group of rows at a time, for broadcasts and imports."""

from collections.abc import Iterator

from notices.errors import Refusal
from notices.people_file import PeopleFile, Row

_MOST_CHARACTERS = 500_000


def in_groups(file: PeopleFile, most_rows: int) -> Iterator[list[Row]]:
    """Where the file cannot be read further, the rows before that point still count."""
    rows: list[Row] = []
    characters = 0
    try:
        for row in file:
            rows.append(row)
            characters += sum(map(len, row.cells.values()))
            if len(rows) >= most_rows or characters >= _MOST_CHARACTERS:
                yield rows
                rows, characters = [], 0
    except Refusal as refusal:
        if rows:
            yield rows
        raise Refusal(f"{refusal}; the rest of the file was not read") from None
    if rows:
        yield rows
