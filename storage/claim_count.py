"""Counts SQLite's claims, in the database and in a file beside it. `storage.restores` says why."""

import fcntl
import logging
import os
from pathlib import Path

from storage.engine import database

log = logging.getLogger(__name__)


def add_one() -> int:
    """Call it in a claim's transaction, and give the count to `record` after the commit."""
    if database.is_postgres():
        return 0
    return int(database.rows("UPDATE origin SET stamp = stamp + 1 RETURNING stamp")[0][0])


def record(count: int) -> None:
    """Before the commit, a crash would leave the file ahead, and look like a restore."""
    if not count:
        return
    try:
        write_to_file(count)
    except OSError:
        log.exception("a restore of the database might go unnoticed")


def in_database() -> int:
    return int(database.rows("SELECT stamp FROM origin")[0][0])


def in_file() -> int | None:
    try:
        with _path().open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            return int(file.read() or 0)
    except FileNotFoundError:
        return None


def write_to_file(count: int, durably: bool = False) -> None:
    """Never lowers it. In place and at a fixed width, so that a crash leaves a whole number."""
    with os.fdopen(os.open(_path(), os.O_RDWR | os.O_CREAT, 0o600), "r+b", 0) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        highest = max(int(file.read() or 0), count)
        os.pwrite(file.fileno(), b"%020d\n" % highest, 0)
        if durably:
            os.fsync(file.fileno())


def _path() -> Path:
    return Path(f"{database.proxy.obj.database}.claims")
