"""The process's database. Times in it are seconds since the epoch, on its own clock."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import peewee
import psycopg2
from playhouse.pool import MaxConnectionsExceeded

from notices.channel import QUEUES
from notices.errors import Unavailable
from storage.postgres import Postgres
from storage.sqlite import Sqlite
from storage.statement import Statement

_POOL = {"max_connections": 10, "timeout": 30}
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
_FAULTY_QUERY = (peewee.IntegrityError, peewee.DataError, peewee.ProgrammingError)

proxy = peewee.DatabaseProxy()
_sqlite_writer = threading.RLock()


def open_database(url: str) -> None:
    """`url` is `postgresql://…`, `postgres://…` or `sqlite:///PATH`. Connects on first use."""
    close_database()
    path = url.removeprefix("sqlite:///")
    proxy.initialize(Postgres(url, **_POOL) if path == url else Sqlite(Path(path), **_POOL))


def close_database() -> None:
    if proxy.obj is not None:
        proxy.obj.close_idle()


def is_postgres() -> bool:
    return isinstance(proxy.obj, Postgres)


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
    return proxy.obj.run(statements)


def rows(sql: str, *values: Any) -> list[tuple[Any, ...]]:
    with connected():
        return list(execute((sql, values)).fetchall())


def now() -> float:
    return float(rows("SELECT epoch_now()")[0][0])


def exclusive(space: int, keys: Iterable[int]) -> list[Statement]:
    """Locks on numbers, held to the end of the transaction."""
    lock = "SELECT pg_advisory_xact_lock(?, ?)"
    return [(lock, (space, key)) for key in sorted(set(keys))] if is_postgres() else []


def walking_indexes() -> list[Statement]:
    """For this transaction, rules out plans that would sort a table believed to be small."""
    return [("SET LOCAL enable_sort = off", ())] if is_postgres() else []


def waking(queues: Iterable[str]) -> list[Statement]:
    """Wakes these queues' dispatchers, in every process, when the transaction commits."""
    return [("NOTIFY handbell_work, ?", [queue]) for queue in queues] if is_postgres() else []


def wake_dispatchers() -> None:
    if statements := waking(QUEUES):
        execute(*statements)
