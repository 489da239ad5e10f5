"""Tells a worker that there may be new work."""

import sqlite3
import time
from collections.abc import Collection, Iterator
from contextlib import closing
from threading import Event

from notices.channel import QUEUES
from storage.engine import database

_SQLITE_POLL_SECONDS = 0.02
_STOP_CHECK_SECONDS = 0.05


def signs_of_work(stopping: Event) -> Iterator[Collection[str]]:
    """Yields the queues concerned: all once it listens, since signs before that are lost."""
    with database.outages_named():
        yield from (_notifications if database.is_postgres() else _commits)(stopping)


def _notifications(stopping: Event) -> Iterator[Collection[str]]:
    pool = database.proxy.obj.pool
    with closing(pool.open()) as connection:
        connection.rows("LISTEN handbell_work")
        was_reusable, heard_at = connection.is_reusable, time.monotonic()
        yield QUEUES
        # It goes when the pool drops its siblings, and the caller listens anew.
        while not stopping.is_set() and connection.is_reusable == was_reusable:
            if connection.is_readable(_STOP_CHECK_SECONDS):
                connection.poll()
            elif time.monotonic() > heard_at + pool.patience:
                connection.rows("SELECT 1")  # Only a call can tell a quiet line from a dead one.
            else:
                continue
            heard_at = time.monotonic()
            yield {notification.payload for notification in connection.notifies} & set(QUEUES)
            connection.notifies.clear()


def _commits(stopping: Event) -> Iterator[Collection[str]]:
    with closing(sqlite3.connect(database.proxy.obj.database, timeout=30)) as connection:
        seen = None
        while not stopping.wait(_SQLITE_POLL_SECONDS):
            version = connection.execute("PRAGMA data_version").fetchall()
            if version != seen:
                seen = version
                yield QUEUES
