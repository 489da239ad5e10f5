"""One connection to PostgreSQL, which another thread can watch and cut."""

import os
import select
import socket
from contextlib import suppress
from typing import Any, NamedTuple

import psycopg2

from storage.engine.outages import Outage

BACKEND = "pid, extract(epoch FROM backend_start)::text"  # The columns of a `Backend`.
# A role that the session has switched to may neither see its backend nor end it.
AS_LOGIN = "SET LOCAL ROLE NONE"


class Backend(NamedTuple):
    """The server's end of a connection. A process id alone could be reused."""

    pid: int
    started: str


class PostgresConnection(psycopg2.extensions.connection):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.autocommit = True
        self.cursor_factory = _WatchedCursor
        self.backend: Backend | None = None
        self.prepared: dict[str, str] = {}  # How to run each prepared statement.
        self.call: object | None = None  # Stands for the call that is under way.
        self.is_reusable = True
        self.is_unhurried = False
        self.cut_because: str | None = None
        # libpq closes its descriptor when it likes, and the number could then be another file's.
        try:
            self._socket = socket.socket(fileno=os.dup(self.fileno()))
        except OSError:
            raise Outage("this process has too many open files") from None

    def rows(self, sql: str, *values: Any) -> list[tuple[Any, ...]]:
        cursor = self.cursor()
        cursor.execute(sql, values)
        return cursor.fetchall() if cursor.description else []

    def is_readable(self, timeout: float = 0) -> bool:
        poller = select.poll()
        poller.register(self._socket, select.POLLIN)
        return bool(poller.poll(timeout * 1000))

    def cut(self, cause: str) -> None:
        """Makes the call under way fail at once. Any thread may do this."""
        self.cut_because, self.is_reusable = cause, False
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        super().close()
        self._socket.close()


class _WatchedCursor(psycopg2.extensions.cursor):
    def execute(self, query: Any, vars: Any = None) -> None:
        connection: Any = self.connection
        connection.call = object()
        try:
            super().execute(query, vars)
        except psycopg2.Error:
            if connection.cut_because:
                raise Outage(connection.cut_because) from None
            raise
        finally:
            connection.call = None
