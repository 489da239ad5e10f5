"""The process's database. Times in it are seconds since the epoch, on its own clock."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any

import peewee

from notices.channel import QUEUES
from notices.errors import Contended, Unavailable
from storage.engine import outages
from storage.engine.postgres import Postgres
from storage.engine.sqlite import Sqlite
from storage.engine.statement import Statement

_POOL = {"max_connections": 10, "timeout": 30}
# However often it is asked whether the database can be written, a process tries only this often.
_WRITE_PROBE_SECONDS = 5
_WRITE_PROBE = """
    INSERT INTO last_times (name, at) VALUES ('write_probe', epoch_now())
    ON CONFLICT (name) DO UPDATE SET at = excluded.at
"""


@dataclass
class _LastSeen:
    """On `time.monotonic()`."""

    writable: float = -inf
    full: float = -inf


proxy = peewee.DatabaseProxy()
_sqlite_writer = threading.RLock()
_last_seen = _LastSeen()


def open_database(url: str) -> None:
    """`url` is `postgresql://…`, `postgres://…` or `sqlite:///PATH`. Connects on first use.

    Call it before other threads use storage. One that was caught midway would take a connection
    from the new pool, and never give it back.
    """
    close_database()
    _last_seen.writable = _last_seen.full = -inf
    path = url.removeprefix("sqlite:///")
    proxy.initialize(Postgres(url, **_POOL) if path == url else Sqlite(Path(path), **_POOL))


def close_database() -> None:
    if proxy.obj is not None:
        proxy.obj.close_idle()


def is_postgres() -> bool:
    return isinstance(proxy.obj, Postgres)


@contextmanager
def outages_named() -> Iterator[None]:
    """An error that may pass becomes Unavailable. A bug goes on as it is."""
    try:
        yield
    except outages.ERRORS as error:
        cause = outages.cause_of(error)
        if cause is None:
            raise
        _last_seen.writable = -inf
        if cause == outages.FULL:
            _last_seen.full = time.monotonic()
        if is_postgres() and cause in (outages.READ_ONLY, outages.SHARED_SESSIONS):
            proxy.obj.pool.drop_all(cause)
        kind = Contended if outages.is_contention(error) else Unavailable
        raise _unavailable(cause, kind) from None


def _unavailable(cause: str, kind: type[Unavailable] = Unavailable) -> Unavailable:
    hint = "; check HANDBELL_DATABASE_URL and the server" if is_postgres() else ""
    return kind(f"the database is unavailable: {cause}{hint}")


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
    with connected(), _turn_to_write(), proxy.obj.transaction():
        yield


@contextmanager
def transaction_from(*first: Statement) -> Iterator[Any]:
    """Gives the last one's cursor. They go in the round trip that begins the transaction."""
    if is_postgres() and not proxy.obj.in_transaction():
        with connected(), proxy.obj.transaction_from(first) as cursor:
            yield cursor
    else:
        with transaction():
            yield execute(*first)


def _turn_to_write() -> AbstractContextManager[Any]:
    # SQLite's own wait for its write lock is a sleep and retry; threads queue better here.
    return nullcontext() if is_postgres() else _sqlite_writer


def require_writable() -> None:
    """Raises Unavailable, with the cause, unless a request could be stored now."""
    # The probe is small, and may fit where real work has just failed to.
    if time.monotonic() < _last_seen.full + _WRITE_PROBE_SECONDS:
        raise _unavailable(outages.FULL)
    with connected():
        if is_postgres():
            proxy.obj.refuse_if_read_only()
        if time.monotonic() > _last_seen.writable + _WRITE_PROBE_SECONDS:
            # In no transaction, so that a process that is cut off here keeps no other waiting.
            with _turn_to_write():
                execute((_WRITE_PROBE, ()))
            proxy.obj.require_room()
            _last_seen.writable = time.monotonic()


def require_undamaged() -> None:
    """Reads a whole SQLite file. One that was put beside an old -wal file opens, but is wrong."""
    if not is_postgres() and rows("PRAGMA integrity_check(1)") != [("ok",)]:
        raise Unavailable("the database's file is damaged; restore a backup")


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


def try_exclusive(space: int, key: int) -> bool:
    """As `exclusive`, but it waits for no one."""
    return not is_postgres() or rows("SELECT pg_try_advisory_xact_lock(?, ?)", space, key)[0][0]


def walking_indexes() -> list[Statement]:
    """For this transaction, rules out plans that would sort a table believed to be small."""
    return [("SET LOCAL enable_sort = off", ())] if is_postgres() else []


def impatience() -> list[Statement]:
    """This transaction raises Contended, rather than wait long for a lock."""
    return [("SET LOCAL lock_timeout = '250ms'", ())] if is_postgres() else []


def waking(queues: Iterable[str]) -> list[Statement]:
    """Wakes these queues' dispatchers, in every process, when the transaction commits."""
    return [("NOTIFY handbell_work, ?", [queue]) for queue in queues] if is_postgres() else []


def wake_dispatchers() -> None:
    if statements := waking(QUEUES):
        execute(*statements)
