"""The process's database, and the few places where PostgreSQL and SQLite differ.

SQL in this package is written once, for PostgreSQL, with `?` for parameters. SQLite has one writer
at a time, so it drops the row locks. Times are seconds since the epoch, on the database's clock.
"""

import re
import select
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import peewee
import psycopg2
from playhouse.pool import MaxConnectionsExceeded, PooledPostgresqlDatabase, PooledSqliteDatabase

from notices.errors import SetupError, Unavailable

Statement = tuple[str, Sequence[Any]]

_POOL: dict[str, Any] = {"max_connections": 10, "timeout": 30}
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
    SET jit = off
"""
# The driver's own words can quote the URL or a row.
_CAUSES = {
    "authentication failed": "it refused the login",
    "no password supplied": "it wants a password",
    "does not exist": "the database or its user does not exist",
    "could not translate host name": "its host name does not resolve",
    "Connection refused": "the connection was refused",
    "too many clients": "it has too many connections",
    "unable to open database file": "its file cannot be opened",
    "is not a database": "its file is not an SQLite database",
    "is full": "its disk is full",
}
_ROW_LOCK = re.compile(r"FOR UPDATE( SKIP LOCKED)?")
_FAULTY_QUERY = (peewee.IntegrityError, peewee.DataError, peewee.ProgrammingError)

proxy = peewee.DatabaseProxy()
_sqlite_writer = threading.RLock()


class _Postgres(PooledPostgresqlDatabase):  # type: ignore[misc]
    def _initialize_connection(self, connection: Any) -> None:
        if not connection.is_set_up:
            connection.cursor().execute(_SESSION)
            connection.is_set_up = True

    def _is_closed(self, connection: Any) -> bool:
        # An idle connection is readable only when the server has hung up. This saves the pool's
        # round trip on every checkout.
        return bool(connection.closed) or is_readable(connection, 0)

    def _can_reuse(self, connection: Any) -> bool:
        idle = psycopg2.extensions.TRANSACTION_STATUS_IDLE
        return not connection.closed and connection.get_transaction_status() == idle


class _PostgresConnection(psycopg2.extensions.connection):
    is_set_up = False


def open_database(url: str) -> None:
    """`url` is `postgresql://…`, `postgres://…` or `sqlite:///PATH`. Connects on first use."""
    close_database()
    if url.startswith("sqlite:///"):
        proxy.initialize(_sqlite(Path(url.removeprefix("sqlite:///"))))
        return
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
    options: dict[str, Any] = {**_CONNECT, **given, "connection_factory": _PostgresConnection}
    proxy.initialize(_Postgres(name, **_POOL, **options))


def _sqlite(path: Path) -> Any:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(f"cannot make {path.parent} for the database: {error.strerror}") from None
    pragmas = {"foreign_keys": 1, "synchronous": "full", "busy_timeout": 30_000}
    sqlite = PooledSqliteDatabase(
        str(path), pragmas=pragmas, lock_type="IMMEDIATE", check_same_thread=False, **_POOL
    )
    sqlite.register_function(time.time, "epoch_now", 0)
    return sqlite


def close_database() -> None:
    if proxy.obj is not None:
        proxy.obj.close_idle()


def is_postgres() -> bool:
    return isinstance(proxy.obj, _Postgres)


def is_readable(connection: Any, timeout: float) -> bool:
    poller = select.poll()
    poller.register(connection, select.POLLIN)
    return bool(poller.poll(timeout * 1000))


@contextmanager
def outages_named() -> Iterator[None]:
    try:
        yield
    except _FAULTY_QUERY:
        raise
    except (peewee.PeeweeException, psycopg2.Error, MaxConnectionsExceeded) as error:
        cause = next((_CAUSES[sign] for sign in _CAUSES if sign in str(error)), "it did not answer")
        hint = "; check HANDBELL_DATABASE_URL and the server" if is_postgres() else ""
        raise Unavailable(f"the database is unavailable: {cause}{hint}") from None


@contextmanager
def connected() -> Iterator[None]:
    """Borrows a connection for the block, so none is held across a server's restart."""
    database = proxy.obj
    with outages_named():
        borrowed = database.connect(reuse_if_open=True)
        try:
            yield
        finally:
            if borrowed:
                database.close()


@contextmanager
def transaction() -> Iterator[None]:
    # SQLite's own wait for its write lock is a sleep and retry; threads queue better here.
    turn: AbstractContextManager[Any] = nullcontext() if is_postgres() else _sqlite_writer
    with connected(), turn, proxy.obj.transaction():
        yield


def execute(*statements: Statement) -> Any:
    """Runs them in order, in one round trip, and returns the last one's cursor."""
    if is_postgres():
        sql = ";".join(sql for sql, _ in statements).replace("?", "%s")
        return proxy.obj.execute_sql(sql, [value for _, values in statements for value in values])
    for sql, values in statements:
        cursor = proxy.obj.execute_sql(_ROW_LOCK.sub("", sql), values)
    return cursor


def rows(sql: str, *values: Any) -> list[tuple[Any, ...]]:
    with connected():
        return list(execute((sql, values)).fetchall())


def now() -> float:
    return float(rows("SELECT epoch_now()")[0][0])


def exclusive(space: int, keys: Iterable[int]) -> list[Statement]:
    """Locks on numbers, held to the end of the transaction."""
    lock = "SELECT pg_advisory_xact_lock(?, ?)"
    return [(lock, (space, key)) for key in sorted(set(keys))] if is_postgres() else []


def wake_dispatchers() -> list[Statement]:
    return [("NOTIFY handbell_work", ())] if is_postgres() else []


def wake_dispatchers_now() -> None:
    for statement in wake_dispatchers():
        execute(statement)
