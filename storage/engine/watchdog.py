"""Gives every call to PostgreSQL a deadline, at no cost to the calls that are answered.

TCP's own timeouts are no help while a proxy acknowledges what it does not forward. And a slow
statement must not be taken for a silent connection, or it would be begun again for ever. So when a
call is overdue, a new connection asks the server whether it is still working on it.
"""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from threading import Lock, Thread, Timer
from typing import Any

import psycopg2

from storage.engine.outages import NO_ANSWER, Outage
from storage.engine.postgres_connection import AS_LOGIN, BACKEND, Backend, PostgresConnection

log = logging.getLogger(__name__)

LONGEST_CALL_SECONDS = 300
_TICK_SECONDS = 0.25
# A migration is dear to begin again, so it outlasts a server that has no connection to spare.
_UNHURRIED_TRIES = 12

_NAMED = f"FROM pg_stat_activity WHERE ({BACKEND}) IN %s"
# One that has only just finished has its answer on the way.
_AT_WORK = f"""
    SELECT {BACKEND} {_NAMED}
    AND (wait_event_type IS DISTINCT FROM 'Client'
         OR abs(extract(epoch FROM clock_timestamp() - state_change)) < 0.5)
"""
_END = f"SELECT pg_terminate_backend(pid) {_NAMED}"
# A pooler may have given the backend to another client, whose transaction then began later.
_END_IF_OLDER = f"{_END} AND xact_start < clock_timestamp() - make_interval(secs => %s)"


class Watchdog:
    def __init__(
        self,
        patience: float,
        connect: Callable[[], PostgresConnection],
        retire_all: Callable[[str], list[PostgresConnection]],
    ) -> None:
        """`retire_all` takes the cause, and hands over the idle connections."""
        self._patience, self._connect, self._retire_all = patience, connect, retire_all
        self._watched: list[PostgresConnection] = []
        self._lock = Lock()
        self._is_running = False
        self._unanswered: Counter[object] = Counter()  # Questions in a row, for each call.
        self._left_behind: dict[Backend, float] = {}  # With when, on `time.monotonic()`.

    def watch(self, connection: PostgresConnection) -> None:
        """Until it is closed."""
        with self._lock:
            self._watched.append(connection)
            if not self._is_running:
                self._is_running = True
                Thread(target=self._run, name="database watchdog", daemon=True).start()

    def end_those_left_behind(self, server: PostgresConnection) -> None:
        """Ends the transactions of connections that were cut while the server was out of reach.

        Otherwise each of them that waits for a lock would get it in turn, and sit on it.
        """
        for backend, cut_at in self._left_behind.copy().items():
            with suppress(psycopg2.ProgrammingError):  # Its user may not be allowed to.
                server.rows(f"{AS_LOGIN}; {_END_IF_OLDER}", (backend,), time.monotonic() - cut_at)
            self._left_behind.pop(backend, None)

    def _run(self) -> None:
        # Time is counted in ticks, so none passes while this process is frozen.
        ticks: dict[object, int] = {}
        ticks_of_patience = round(self._patience / _TICK_SECONDS)
        while connections := self._still_open():
            time.sleep(_TICK_SECONDS)
            calls = {one: call for one in connections if (call := one.call)}
            ticks = {call: ticks.get(call, -1) + 1 for call in calls.values()}
            due = {call for call, age in ticks.items() if age and age % ticks_of_patience == 0}
            try:
                if due:
                    self._cut_the_silent({one: call for one, call in calls.items() if call in due})
            except Exception:
                log.exception("an overdue call to the database could not be judged")
            for one, call in calls.items():
                if ticks[call] * _TICK_SECONDS > LONGEST_CALL_SECONDS and not one.is_unhurried:
                    one.cut("a statement took too long")

    def _still_open(self) -> list[PostgresConnection]:
        with self._lock:
            self._watched = [one for one in self._watched if not one.closed]
            self._is_running = bool(self._watched)
            return list(self._watched)

    def _cut_the_silent(self, overdue: dict[PostgresConnection, object]) -> None:
        with ExitStack() as stack:
            try:
                server = stack.enter_context(self._new_connection())
                at_work = _ask(server, _AT_WORK, list(overdue))
            except (psycopg2.Error, Outage):
                server = None
                self._unanswered.update(call for one, call in overdue.items() if one.is_unhurried)
                silent = [
                    one
                    for one, call in overdue.items()
                    if not one.is_unhurried or self._unanswered[call] >= _UNHURRIED_TRIES
                ]
            else:
                self._unanswered.clear()
                silent = [one for one in overdue if one.backend not in at_work]
            if silent := [one for one in silent if one.call is overdue[one]]:
                self._drop(silent, server)

    def _drop(self, silent: list[PostgresConnection], server: PostgresConnection | None) -> None:
        cause = f"it did not answer within {self._patience:g} seconds"
        # One that was retired already says nothing about those that were opened since.
        idle = self._retire_all(cause) if any(one.is_reusable for one in silent) else []
        for one in silent:
            one.cut_because = cause
        # The server may never hear that we hung up, and would keep their locks and their places.
        # This comes first, because a pooler gives the backend of a closed connection to another.
        if not (server and _have_ended(server, silent + idle)):
            self._left_behind |= {one.backend: time.monotonic() for one in silent if one.backend}
        for one in silent:
            one.cut(cause)
        for one in idle:
            one.close()

    @contextmanager
    def _new_connection(self) -> Iterator[PostgresConnection]:
        with closing(self._connect()) as connection:
            deadline = Timer(self._patience, connection.cut, [NO_ANSWER])
            deadline.daemon = True
            deadline.start()
            try:
                yield connection
            finally:
                deadline.cancel()


def _have_ended(server: PostgresConnection, connections: list[PostgresConnection]) -> bool:
    try:
        _ask(server, _END, connections)
    except (psycopg2.Error, Outage):
        return False
    return True


def _ask(
    server: PostgresConnection, sql: str, about: list[PostgresConnection]
) -> list[tuple[Any, ...]]:
    backends = tuple(one.backend for one in about if one.backend)
    return server.rows(f"{AS_LOGIN}; {sql}", backends) if backends else []
