"""Statements over sets of rows. Their SQL is fixed: building a query costs more than running it."""

import json
from collections.abc import Sequence
from typing import Any

from storage.engine import database
from storage.engine.chunks import chunks
from storage.engine.statement import Prepared, Statement
from storage.models import Table

_MOST_ROWS = 1000
_MOST_PARAMETERS = 32_000  # SQLite takes 32,766, unless it was built for more.
_TYPES = {"DOUBLE": "float8", "INT": "int", "BIGINT": "bigint", "TEXT": "text", "BOOL": "boolean"}
_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


class OverRows:
    """A statement in which `{rows}` is a query that gives these of the model's columns.

    `{keys}`, after it, tests for being among the values of the first column. PostgreSQL gets all
    the rows as one JSON parameter, so the text is the same for any number of them.
    """

    def __init__(self, model: type[Table], columns: Sequence[str], template: str) -> None:
        types = [_TYPES[getattr(model, column.split()[0]).field_type] for column in columns]
        columns = [column.split()[-1] for column in columns]  # "status AS old_status"
        typed = [f"(r ->> {n})::{types[n]} AS {name}" for n, name in enumerate(columns)]
        named = [f"column{n + 1} AS {name}" for n, name in enumerate(columns)]
        parts = {"columns": ", ".join(columns), "keys": "= ANY(?)"}
        from_json = f"SELECT {', '.join(typed)} FROM jsonb_array_elements(?) AS r"
        from_values = f"SELECT {', '.join(named)} FROM (VALUES {{}}) WHERE TRUE"
        self._postgres = Prepared(template.format(rows=from_json, **parts))
        self._sqlite = template.format(rows=from_values, **parts)
        self._row = f"({','.join('?' * len(columns))})"
        self._most_rows = min(_MOST_ROWS, _MOST_PARAMETERS // len(columns))
        self._takes_keys = "{keys}" in template

    def __call__(self, rows: Sequence[Sequence[Any]]) -> list[Statement]:
        return [self._statement(some) for some in chunks(rows, self._most_rows)]

    def _statement(self, rows: Sequence[Sequence[Any]]) -> Statement:
        keys = [[row[0] for row in rows]] if self._takes_keys else []
        if database.is_postgres():
            return self._postgres, [_as_json(rows), *keys]
        sql = self._sqlite.format(",".join([self._row] * len(rows)))
        return sql, [*(value for row in rows for value in row), *keys]


def inserting(model: type[Table], columns: Sequence[str], then: str = "") -> OverRows:
    table = model._meta.table_name
    return OverRows(model, columns, f"INSERT INTO {table} ({{columns}}) {{rows}} {then}")
