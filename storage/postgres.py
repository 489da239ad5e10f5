"""PostgreSQL: a pool that survives restarts, and many statements in one round trip."""

import select
from collections.abc import Sequence
from typing import Any

import psycopg2
from playhouse.pool import PooledPostgresqlDatabase

from notices.errors import SetupError
from storage.statement import Prepared, Statement

_CONNECT = {
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "30000",
    "application_name": "handbell",
}
# A frozen worker must not keep its locks. Every query here has an index, and a queue's statistics
# are always out of date, so the planner is told to use them.
_SESSION = """
    SET idle_in_transaction_session_timeout = '10s';
    SET default_transaction_isolation = 'read committed';
    SET enable_seqscan = off;
    SET plan_cache_mode = force_generic_plan;
    SET jit = off
"""


class _Connection(psycopg2.extensions.connection):
    calls: dict[str, str] | None = None  # How to run each prepared statement. None while new.


class Postgres(PooledPostgresqlDatabase):  # type: ignore[misc]
    def __init__(self, url: str, **pool: Any) -> None:
        try:
            if not url.startswith(("postgresql://", "postgres://")):
                raise psycopg2.ProgrammingError
            given = psycopg2.extensions.parse_dsn(url)
        except psycopg2.ProgrammingError:
            raise SetupError(
                "HANDBELL_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME, "
                "with odd characters percent-encoded; unset it to use SQLite"
            ) from None
        name = given.pop("dbname", "")
        if not name:
            raise SetupError("HANDBELL_DATABASE_URL names no database; end it with /NAME")
        super().__init__(name, **pool, **(_CONNECT | given), connection_factory=_Connection)

    def run(self, statements: Sequence[Statement]) -> Any:
        texts = [
            self._call(sql) if isinstance(sql, Prepared) else sql.replace("?", "%s")
            for sql, _ in statements
        ]
        return self.execute_sql(";".join(texts), [v for _, values in statements for v in values])

    def _call(self, sql: Prepared) -> str:
        calls: dict[str, str] = self.connection().calls
        if sql not in calls:
            name, (start, *rest) = f"statement_{len(calls)}", sql.split("?")
            numbered = "".join(f"${number}{text}" for number, text in enumerate(rest, start=1))
            self.execute_sql(f"PREPARE {name} AS {start}{numbered}")
            calls[sql] = f"EXECUTE {name}" + (f"({','.join(['%s'] * len(rest))})" if rest else "")
        return calls[sql]

    def _initialize_connection(self, connection: _Connection) -> None:
        if connection.calls is None:
            connection.cursor().execute(_SESSION)
            connection.calls = {}

    def _is_closed(self, connection: _Connection) -> bool:
        # An idle connection is readable only when the server has hung up. This saves the pool's
        # round trip on every checkout.
        return bool(connection.closed) or is_readable(connection, 0)

    def _can_reuse(self, connection: _Connection) -> bool:
        idle = psycopg2.extensions.TRANSACTION_STATUS_IDLE
        return not connection.closed and connection.get_transaction_status() == idle


def is_readable(connection: psycopg2.extensions.connection, timeout: float) -> bool:
    poller = select.poll()
    poller.register(connection, select.POLLIN)
    return bool(poller.poll(timeout * 1000))
