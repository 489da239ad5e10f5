"""SQLite, taught to run this package's SQL."""

import errno
import json
import sqlite3
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from playhouse.pool import PooledSqliteDatabase

from notices.errors import SetupError
from storage.engine import outages
from storage.engine.statement import Statement

_OLDEST_VERSION = (3, 35, 0)  # The first with RETURNING.
_ROOM_BYTES = 256 * 1024  # More than a usual request adds to the write-ahead log.
_PRAGMAS = {
    "foreign_keys": 1,
    "synchronous": "full",
    "busy_timeout": 30_000,
    "secure_delete": 1,  # Or what was erased or wiped could still be read in the file's free space.
}
_TRANSLATIONS = (
    ("= ANY(?)", "IN (SELECT value FROM json_each(?))"),
    ("= ANY(ARRAY(", "IN (SELECT * FROM ("),
    ("unnest(?::text[]) AS value", "json_each(?)"),
    # There is one writer at a time, so a transaction has every lock.
    ("FOR UPDATE SKIP LOCKED", ""),
    ("FOR UPDATE", ""),
)


class Sqlite(PooledSqliteDatabase):  # type: ignore[misc]
    def __init__(self, path: Path, **pool: Any) -> None:
        require_version(sqlite3.sqlite_version_info)
        _require_json()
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

    def require_room(self) -> None:
        """A small write could fit in space that the write-ahead log already has."""
        try:
            with tempfile.TemporaryFile(dir=Path(self.database).parent) as scratch:
                scratch.write(bytes(_ROOM_BYTES))
        except OSError as error:
            is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
            cause = outages.FULL if is_full else "its folder cannot be written"
            raise outages.Outage(cause) from None

    def rollback(self) -> None:
        # On a full disk SQLite has rolled back already, and a second try would hide the cause.
        if self.connection().in_transaction:
            super().rollback()


def require_version(version: tuple[int, int, int]) -> None:
    if version < _OLDEST_VERSION:
        found, needed = (".".join(map(str, one)) for one in (version, _OLDEST_VERSION))
        raise SetupError(
            f"this Python has SQLite {found}, and Handbell needs {needed} or later; "
            "use a newer Python, or set HANDBELL_DATABASE_URL to use PostgreSQL"
        )


def _require_json() -> None:
    """Before 3.38, a build had to ask for these functions."""
    with closing(sqlite3.connect(":memory:")) as connection:
        try:
            connection.execute("SELECT * FROM json_each('[]')")
        except sqlite3.OperationalError:
            raise SetupError(
                "this Python's SQLite was built without its JSON functions; "
                "use another Python, or set HANDBELL_DATABASE_URL to use PostgreSQL"
            ) from None
