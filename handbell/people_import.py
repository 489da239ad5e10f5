"""Merges the rows of a file into a tenant's people."""

from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple, TextIO

from handbell.people import PersonChange, Records, typed_hours
from handbell.row_groups import in_groups
from notices.errors import Refusal, Unavailable
from notices.people_file import COLUMNS, PERSON, PeopleFile, Row
from notices.validation import quoted, suggestion
from storage.seen_rows import SeenRows

_QUIET_HOURS = "quiet_hours"
_FIELDS = (*COLUMNS[1:], _QUIET_HOURS)
_ROWS_PER_CHUNK = 1000


class Chunk(NamedTuple):
    stored: int
    refused: list[tuple[int, str]]  # Lines, in order, with their causes.


def open_file(stream: TextIO) -> PeopleFile:
    return PeopleFile(stream, more=(_QUIET_HOURS,), stand_ins={"id": PERSON})


def warnings_for(file: PeopleFile) -> list[str]:
    missing = [name for name in _FIELDS if name not in file.columns]
    warnings = [
        f"the column {quoted(name)} is not imported{suggestion(name.lower(), missing)}"
        for name in file.other_columns
    ]
    if warnings and missing:
        warnings.append(f"to import a column, name it one of {', '.join(missing)}")
    return warnings


def import_rows(records: Records, file: PeopleFile) -> Iterator[Chunk]:
    """Each chunk is stored by the time that it is given."""
    fields = [name for name in _FIELDS if name in file.columns]
    with closing(SeenRows()) as seen:
        for rows in in_groups(file, _ROWS_PER_CHUNK):
            try:
                yield _store(records, rows, fields, seen)
            except Unavailable as error:
                raise Unavailable(f"stopped at line {rows[0].line}: {error}") from None


def _store(records: Records, rows: list[Row], fields: list[str], seen: SeenRows) -> Chunk:
    changes: dict[int, PersonChange] = {}
    refused = {}
    for row in rows:
        try:
            changes[row.line] = _change(records, row, fields)
        except Refusal as refusal:
            refused[row.line] = str(refusal)
    contents = [(one.id, line, repr(one.fields)) for line, one in changes.items()]
    for line, first in seen.contradictions(contents).items():
        refused[line] = f"{PERSON}: is also on line {first}, with other values; keep one row"
        del changes[line]
    for line, answer in zip(changes, records.store_many(list(changes.values())), strict=True):
        if isinstance(answer, Refusal):
            refused[line] = str(answer)
    return Chunk(len(rows) - len(refused), sorted(refused.items()))


def _change(records: Records, row: Row, fields: list[str]) -> PersonChange:
    """An empty cell leaves its field as it is."""
    if row.problem:
        raise Refusal(row.problem)
    given: dict[str, object] = {name: cell for name in fields if (cell := row.cells[name])}
    if _QUIET_HOURS in given:
        given[_QUIET_HOURS] = typed_hours(row.cells[_QUIET_HOURS])
    given["id"] = id = row.cells[PERSON]
    return records.checked(id, given)
