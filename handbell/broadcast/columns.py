"""Turns a file's rows into recipients, with their cells as the templates' variables."""

from collections.abc import Collection
from typing import Any, NamedTuple

from pydantic import ValidationError

from notices.errors import Refusal
from notices.mistakes import variables_from_outside
from notices.notice_type import NoticeType
from notices.people_file import COLUMNS, PERSON, PeopleFile, Row, plain_name
from notices.request import To
from notices.validation import quoted, refusal_for

_BUILT_IN = {"recipient"}


class Entry(NamedTuple):
    """A row that is well formed."""

    line: int
    person: str
    to: To
    cells: tuple[str, ...]


class Columns:
    def __init__(self, file: PeopleFile, type: NoticeType, shared: Collection[str]) -> None:
        """`shared` names the data that is given for everyone."""
        self._fields = [name for name in COLUMNS if name in file.columns]
        self._shared = shared
        self._column_of: dict[str, str] = {}  # By variable.
        variables = {name for one in type.wordings().values() for name in one.needs.variables}
        if type.digest and type.digest.by:
            variables.add(type.digest.by)
        for variable in sorted(variables - _BUILT_IN):
            # Shared data called `name` is likelier a product's name than each person's.
            columns = file.other_columns if variable in shared else file.columns
            if column := _column_for(variable, columns):
                self._column_of[variable] = column
        if type.digest:  # Its templates reach the data through `items`, so any of it may be used.
            self._column_of = {name: name for name in file.other_columns} | self._column_of
        self.unused = [name for name in file.other_columns if name not in self._column_of.values()]
        read = {name for one in type.templates().values() for name in variables_from_outside(one)}
        self.absent = sorted(read - _BUILT_IN - {*shared, *self._column_of})

    def entry(self, row: Row) -> Entry:
        if row.problem:
            raise Refusal(row.problem)
        cells = row.cells
        given: dict[str, Any] = {name: cells[name] for name in self._fields if cells[name]}
        data = given["data"] = {}
        for variable, column in self._column_of.items():
            if cells[column].strip():
                data[variable] = cells[column]
            elif variable not in self._shared:
                data[variable] = None
        try:
            return Entry(row.line, cells[PERSON], To.model_validate(given), tuple(cells.values()))
        except ValidationError as error:
            raise refusal_for(error) from None

    def blank_in(self, entry: Entry) -> set[str]:
        """The columns that the templates read, and for which it has no value."""
        data = entry.to.data or {}
        return {self._column_of[name] for name, value in data.items() if value is None}


def _column_for(variable: str, columns: list[str]) -> str | None:
    if variable in columns:
        return variable
    alike = [name for name in columns if plain_name(name) == plain_name(variable)]
    if len(alike) > 1:
        both = f"the columns {quoted(alike[0])} and {quoted(alike[1])}"
        raise Refusal(f"{both} could each be the variable {quoted(variable)}; rename one")
    return alike[0] if alike else None
