"""Tells a worker that there may be new work."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing
from threading import Event

import psycopg2

from notices.channel import QUEUES
from storage import database
from storage.postgres import is_readable

_SQLITE_POLL_SECONDS = 0.02
_STOP_CHECK_SECONDS = 0.25


def signs_of_work(stopping: Event) -> Iterator[Collection[str]]:
    """Yields the queues concerned: all once it listens, since signs before that are lost."""
    with database.outages_named():
        yield from (_notifications if database.is_postgres() else _commits)(stopping)


def _notifications(stopping: Event) -> Iterator[Collection[str]]:
    pool = database.proxy.obj
    with closing(psycopg2.connect(dbname=pool.database, **pool.connect_params)) as connection:
        connection.autocommit = True
        connection.cursor().execute("LISTEN handbell_work")
        yield QUEUES
        while not stopping.is_set():
            if is_readable(connection, _STOP_CHECK_SECONDS):
                connection.poll()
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
