"""Keeps a tenth of the calls for each priority that waits behind a higher one."""

from collections.abc import Sequence
from typing import NamedTuple

from notices.terms import Priority

_CALLS_PER_SHARE = 10


class Claimant(NamedTuple):
    priority: Priority
    connection: str | None  # None: all the connections of a queue, which share its slots.


class Shares:
    """Each process keeps its own score, and so the tenth holds for all of them together."""

    def __init__(self) -> None:
        self._lower: Sequence[Priority] = ()
        self._most = 0
        self._passed_by: dict[Claimant, int] = {}  # Calls, less ten for each of its own.

    def begin_round(self, waiting: Sequence[Priority], room: int) -> list[Claimant]:
        """`waiting` has the highest first. Returns those that may be owed a call."""
        self._lower = waiting[1:]
        # One that could not take its turns does not take them all at once when it can.
        self._most = 2 * _CALLS_PER_SHARE + room
        # A score outlasts a round in which nothing is ahead of it: a pace may allow no call then.
        self._passed_by = {c: n for c, n in self._passed_by.items() if n and c.priority in waiting}
        return sorted(filter(self.owed, self._passed_by), key=self.owed, reverse=True)

    def owed(self, claimant: Claimant) -> int:
        return self._passed_by.get(claimant, 0) // _CALLS_PER_SHARE

    def count(self, priority: Priority, connection: str, calls: int) -> None:
        for lower in {*self._lower, priority}:
            earned = calls - calls * _CALLS_PER_SHARE if lower is priority else calls
            for claimant in (Claimant(lower, connection), Claimant(lower, None)):
                passed_by = self._passed_by.get(claimant, 0) + earned
                self._passed_by[claimant] = min(max(passed_by, 0), self._most)

    def forget(self, claimant: Claimant) -> None:
        """It has no work."""
        self._passed_by.pop(claimant, None)
