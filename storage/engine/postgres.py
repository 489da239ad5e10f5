"""PostgreSQL under Peewee: our own pool, and many statements in one round trip."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

import peewee
import psycopg2

from notices.errors import SetupError
from storage.engine.outages import READ_ONLY, Outage
from storage.engine.postgres_connection import PostgresConnection
from storage.engine.postgres_pool import Pool
from storage.engine.statement import Prepared, Statement

_CONNECT = {
    "connect_timeout": "5",  # Also how long a call may go unanswered before the watchdog asks why.
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "30000",
    "application_name": "handbell",
}
# These limits on idleness free the migration lock if its holder is cut off.
_UNHURRIED = """
    SET statement_timeout = 0;
    SET lock_timeout = 0;
    SELECT set_config(name, '60s', FALSE) FROM pg_settings
    WHERE name IN ('idle_in_transaction_session_timeout', 'idle_session_timeout')
"""
# These rows overflow into a temporary file. A small write alone could fit in a page that exists.
_NEED_ROOM = "SET LOCAL work_mem = '64kB'; SELECT count(*) FROM generate_series(1, 5000)"


class Postgres(peewee.PostgresqlDatabase):
    def __init__(self, url: str, max_connections: int, timeout: float) -> None:
        parameters = _parameters(url)
        self.pool = Pool(parameters, max_connections, timeout)
        super().__init__(parameters["dbname"])
        # Peewee would connect under this. Its state is a thread's own, and the pool has a lock.
        self._lock = nullcontext()

    def run(self, statements: Sequence[Statement]) -> Any:
        texts = [
            self._call(sql) if isinstance(sql, Prepared) else sql.replace("?", "%s")
            for sql, _ in statements
        ]
        flat = [value for _, values in statements for value in values]
        return self.execute_sql(";".join(texts), flat)  # type: ignore[no-untyped-call]

    @contextmanager
    def transaction_from(self, first: Sequence[Statement]) -> Iterator[Any]:
        with self.manual_commit():
            try:
                yield self.run([("BEGIN", ()), *first])
                self.commit()
            except BaseException:
                self.rollback()
                raise

    def take_all_the_time_needed(self) -> None:
        """Lifts the limits on this thread's connection, which is closed when it is given back."""
        connection = self._borrowed
        connection.is_unhurried, connection.is_reusable = True, False
        connection.rows(_UNHURRIED)

    def refuse_if_read_only(self) -> None:
        if self._borrowed.rows("SHOW transaction_read_only") == [("on",)]:
            raise Outage(READ_ONLY)

    def require_room(self) -> None:
        self._borrowed.rows(_NEED_ROOM)

    def close_idle(self) -> None:
        self.pool.close_idle()

    def rollback(self) -> None:
        # It fails only with the connection, and would hide the error that says why.
        with suppress(peewee.PeeweeException, Outage):
            super().rollback()

    @property
    def _borrowed(self) -> PostgresConnection:
        """This thread's connection."""
        connection: PostgresConnection = self.connection()  # type: ignore[no-untyped-call]
        return connection

    def _call(self, sql: Prepared) -> str:
        calls: dict[str, str] = self._borrowed.prepared
        if sql not in calls:
            name, (start, *rest) = f"statement_{len(calls)}", sql.split("?")
            numbered = "".join(f"${number}{text}" for number, text in enumerate(rest, start=1))
            self._borrowed.rows(f"PREPARE {name} AS {start}{numbered}")
            calls[sql] = f"EXECUTE {name}" + (f"({','.join(['%s'] * len(rest))})" if rest else "")
        return calls[sql]

    def _connect(self) -> PostgresConnection:
        return self.pool.take()

    def _close(self, connection: PostgresConnection) -> None:
        self.pool.give_back(connection)


def _parameters(url: str) -> dict[str, Any]:
    try:
        if not url.startswith(("postgresql://", "postgres://")):
            raise psycopg2.ProgrammingError
        given = _CONNECT | psycopg2.extensions.parse_dsn(url)
    except psycopg2.ProgrammingError:
        raise SetupError(
            "HANDBELL_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME, "
            "with odd characters percent-encoded; unset it to use SQLite"
        ) from None
    if not given.get("dbname"):
        raise SetupError("HANDBELL_DATABASE_URL names no database; end it with /NAME")
    if not given["connect_timeout"].isdecimal() or int(given["connect_timeout"]) < 1:
        raise SetupError("HANDBELL_DATABASE_URL: connect_timeout must be 1 or more whole seconds")
    if "," in given.get("host", ""):
        given.setdefault("target_session_attrs", "primary")
    return given
