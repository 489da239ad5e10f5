"""Tells a worker that there may be new work."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from threading import Event

import psycopg2

from storage import database

_SQLITE_POLL_SECONDS = 0.02
_STOP_CHECK_SECONDS = 0.25


def signs_of_work(stopping: Event) -> Iterator[None]:
    """Yields once listening, since signs before that are lost, and then at each sign."""
    with database.outages_named():
        yield from (_notifications if database.is_postgres() else _commits)(stopping)


def _notifications(stopping: Event) -> Iterator[None]:
    pool = database.proxy.obj
    with closing(psycopg2.connect(dbname=pool.database, **pool.connect_params)) as connection:
        connection.autocommit = True
        connection.cursor().execute("LISTEN handbell_work")
        yield
        while not stopping.is_set():
            if database.is_readable(connection, _STOP_CHECK_SECONDS):
                connection.poll()
                connection.notifies.clear()
                yield


def _commits(stopping: Event) -> Iterator[None]:
    with closing(sqlite3.connect(database.proxy.obj.database, timeout=30)) as connection:
        seen = None
        while not stopping.wait(_SQLITE_POLL_SECONDS):
            version = connection.execute("PRAGMA data_version").fetchall()
            if version != seen:
                seen = version
                yield
