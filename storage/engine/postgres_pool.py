"""A process's connections to PostgreSQL. When one proves bad, none of its siblings is trusted.

Peewee's pool connects under a lock, so there every thread would wait out every other's deadline.
"""

import logging
from contextlib import closing
from threading import Lock, Semaphore
from typing import Any
from weakref import WeakSet

import psycopg2

from notices.errors import SetupError
from storage.engine import outages
from storage.engine.outages import Outage
from storage.engine.postgres_connection import AS_LOGIN, BACKEND, Backend, PostgresConnection
from storage.engine.watchdog import LONGEST_CALL_SECONDS, Watchdog

log = logging.getLogger(__name__)

_IDENTIFY = f"""
    {AS_LOGIN};
    SELECT {BACKEND}, pg_is_in_recovery(), current_setting('transaction_read_only')::boolean
    FROM pg_stat_get_activity(pg_backend_pid())
"""
# A frozen or cut-off worker must not keep its locks. Its transactions that were waiting for one
# would each get it in turn, so a wait is allowed to outlast only one such holder.
# Every query here has an index, and a queue's statistics are always out of date, so the planner is
# told to use them.
_SESSION = f"""
    SET idle_in_transaction_session_timeout = '10s';
    SET tcp_user_timeout = '30s';
    SET default_transaction_isolation = 'read committed';
    SET enable_seqscan = off;
    SET plan_cache_mode = force_generic_plan;
    SET jit = off;
    SELECT set_config(name, ours, FALSE)
    FROM (VALUES ('lock_timeout', '15s'), ('statement_timeout', '{LONGEST_CALL_SECONDS}s'))
        AS limits (name, ours)
    WHERE current_setting(name) = '0'
"""
_POOLER_TRIES = 5


class Pool:
    def __init__(self, parameters: dict[str, Any], size: int, wait_seconds: float) -> None:
        self.patience = float(parameters["connect_timeout"])
        self._parameters, self._wait_seconds = parameters, wait_seconds
        self._places = Semaphore(size)
        self._lock = Lock()
        self._idle: list[PostgresConnection] = []
        self._trusted: WeakSet[PostgresConnection] = WeakSet()
        self._has_own_sessions = False
        self._watchdog = Watchdog(self.patience, self._connect, self._retire_all)

    def take(self) -> PostgresConnection:
        if not self._places.acquire(timeout=self._wait_seconds):
            raise Outage(outages.POOL_IS_BUSY)
        try:
            return self._take_idle() or self.open()
        except BaseException:
            self._places.release()
            raise

    def give_back(self, connection: PostgresConnection) -> None:
        is_idle = connection.info.transaction_status == psycopg2.extensions.TRANSACTION_STATUS_IDLE
        with self._lock:
            if is_idle and connection.is_reusable:
                self._idle.append(connection)
            else:
                connection.close()
        self._places.release()

    def open(self) -> PostgresConnection:
        """A connection that is watched like the others, and is the caller's to close."""
        connection = self._connect()
        try:
            self._watchdog.watch(connection)
            self._prepare(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def drop_all(self, cause: str) -> None:
        for connection in self._retire_all(cause):
            connection.close()

    def close_idle(self) -> None:
        while connection := self._take_idle():
            connection.close()

    def _take_idle(self) -> PostgresConnection | None:
        with self._lock:
            while self._idle:
                connection = self._idle.pop()
                # An idle connection is readable only when the server has hung up.
                if connection.is_reusable and not connection.is_readable():
                    return connection
                connection.close()
        return None

    def _retire_all(self, cause: str) -> list[PostgresConnection]:
        """Those in use are closed when they come back. Returns the rest."""
        with self._lock:
            retired, self._trusted = [one for one in self._trusted if not one.closed], WeakSet()
            idle, self._idle = self._idle, []
            for connection in retired:
                connection.is_reusable = False
        if retired:
            fields = {"cause": cause, "connections": len(retired)}
            log.warning("dropped the connections to the database", extra=fields)
        return idle

    def _connect(self) -> PostgresConnection:
        connection: PostgresConnection = psycopg2.connect(
            connection_factory=PostgresConnection, **self._parameters
        )
        return connection

    def _prepare(self, connection: PostgresConnection) -> None:
        [(pid, started, is_standby, is_read_only)] = connection.rows(_IDENTIFY)
        if is_standby:  # It is not even read, since it may be behind.
            raise Outage(outages.STANDBY)
        # A pooler makes up the process id that it greets a client with.
        if not self._has_own_sessions and pid != connection.info.backend_pid:
            self._refuse_shared_sessions(connection)
        self._has_own_sessions = True
        connection.backend = Backend(pid, started)
        connection.rows(_SESSION)
        self._watchdog.end_those_left_behind(connection)
        # A session stays read-only even after its database has stopped being so.
        connection.is_reusable = not is_read_only
        if connection.is_reusable:
            with self._lock:
                self._trusted.add(connection)

    def _refuse_shared_sessions(self, ours: PostgresConnection) -> None:
        """Two clients with sessions of their own each keep a backend, and not the same one."""
        with closing(self._connect()) as other:
            self._watchdog.watch(other)
            turns = [ours, other] * _POOLER_TRIES + [other, ours]
            seen = {(one, one.rows("SELECT pg_backend_pid()")[0]) for one in turns}
        if len(seen) != 2 or len({pid for _, pid in seen}) != 2:
            raise SetupError(
                "HANDBELL_DATABASE_URL leads to a pooler in transaction mode, such as PgBouncer; "
                "set its pool_mode to session, or connect to PostgreSQL directly"
            )
