"""Brings the schema up to date, and refuses to start on any other."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import peewee

from notices.errors import SetupError
from storage import restores, workers
from storage.engine import database

MIGRATIONS = Path(__file__).parents[1] / "migrations"
_MIGRATION_LOCK = 0


def migrate() -> list[str]:
    """Returns the names of the migrations that it applied. Each is one transaction."""
    from playhouse.migrations import Runner

    with _one_at_a_time():
        _refuse_a_newer_schema(_applied())
        _require_utf8()
        _refuse_running_workers(_applied())
        try:
            applied = list(Runner(database.proxy.obj, str(MIGRATIONS)).up())
        except peewee.ProgrammingError as error:
            cause = str(error).splitlines()[0]
            raise SetupError(f"cannot migrate: {cause}; give Handbell its own database") from None
    restores.noticed_at()  # Its first call stamps the database, so that a backup has a stamp.
    return applied


def require_current() -> None:
    """Migrates SQLite unasked. A shared PostgreSQL changes only when an operator says so."""
    applied = _applied()
    _refuse_a_newer_schema(applied)
    if applied == _packaged():
        return
    if database.is_postgres():
        state = "out of date" if applied else "missing"
        raise SetupError(f"the database's schema is {state}; run `handbell migrate`")
    migrate()


def _packaged() -> set[str]:
    return {path.stem for path in MIGRATIONS.glob("[0-9]*.py")}


def _applied() -> set[str]:
    with database.connected():
        if not database.proxy.obj.table_exists("schema_migration"):
            return set()
        return {name for (name,) in database.rows("SELECT name FROM schema_migration")}


def _refuse_a_newer_schema(applied: set[str]) -> None:
    if unknown := applied - _packaged():
        raise SetupError(
            f"the database's schema ({max(unknown)}) is newer than this Handbell; upgrade Handbell"
        )


def _refuse_running_workers(applied: set[str]) -> None:
    """They check the schema only as they start, and would go on by the old one's rules."""
    if not applied or applied == _packaged():
        return
    heartbeats = "SELECT at FROM marks WHERE substr(name, 1, 7) = 'worker:'"
    if applied != {"0001_initial"}:
        heartbeats = "SELECT seen_at AS at FROM workers"
    age = f"SELECT epoch_now() - max(at), max(at) FROM ({heartbeats}) AS heartbeats"
    [(seconds, last_beat)] = database.rows(age)
    if last_beat is None or seconds > workers.LIVE_SECONDS:
        return
    # One that was killed a moment ago has left a heartbeat too. A live one will leave another.
    ends = time.monotonic() + workers.LIVE_SECONDS - max(seconds, 0)
    while time.monotonic() < ends:
        time.sleep(0.2)
        if (database.rows(age)[0][1] or 0) > last_beat:
            raise SetupError("a worker of an earlier version is running; stop it, then migrate")


def _require_utf8() -> None:
    """In any other encoding, the first message with an emoji would fail."""
    if database.is_postgres() and database.rows("SHOW server_encoding") != [("UTF8",)]:
        raise SetupError("the database is not in UTF-8; create it with ENCODING 'UTF8'")


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Peewee's runner takes no lock. Each of these ends when what holds it is closed."""
    if database.is_postgres():
        with database.connected():
            database.proxy.obj.take_all_the_time_needed()
            database.rows("SELECT pg_advisory_lock(?, 0)", _MIGRATION_LOCK)
            yield
        return
    try:
        lock = Path(database.proxy.obj.database + ".lock").open("w")  # noqa: SIM115
    except OSError as error:
        raise SetupError(f"cannot write {error.filename}: {error.strerror}") from None
    with lock, database.connected():
        fcntl.flock(lock, fcntl.LOCK_EX)
        database.rows("PRAGMA journal_mode = wal")
        yield
