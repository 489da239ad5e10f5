"""SQLite, taught to run this package's SQL."""

import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from playhouse.pool import PooledSqliteDatabase

from notices.errors import SetupError
from storage.statement import Statement

_PRAGMAS = {"foreign_keys": 1, "synchronous": "full", "busy_timeout": 30_000}
_TRANSLATIONS = (
    ("= ANY(?)", "IN (SELECT value FROM json_each(?))"),
    ("= ANY(ARRAY(", "IN (SELECT * FROM ("),
    # There is one writer at a time, so a transaction has every lock.
    ("FOR UPDATE SKIP LOCKED", ""),
    ("FOR UPDATE", ""),
)


class Sqlite(PooledSqliteDatabase):  # type: ignore[misc]
    def __init__(self, path: Path, **pool: Any) -> None:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            cause = f"cannot make {path.parent} for the database: {error.strerror}"
            raise SetupError(cause) from None
        super().__init__(
            str(path), pragmas=_PRAGMAS, lock_type="IMMEDIATE", check_same_thread=False, **pool
        )
        self.register_function(time.time, "epoch_now", 0)

    def run(self, statements: Sequence[Statement]) -> Any:
        for sql, values in statements:
            for postgres, sqlite in _TRANSLATIONS:
                sql = sql.replace(postgres, sqlite)
            cursor = self.execute_sql(
                sql, [json.dumps(v) if type(v) is list else v for v in values]
            )
        return cursor
