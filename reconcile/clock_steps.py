"""Keeps waits at their length when the database's clock is put back.

A row that was written in the future shows such a step. Its waits begin again, so they end at most
twice as late as they should, where they would have grown by the whole step.
"""

from collections.abc import Sequence

from notices.delivery import Delivery
from reconcile.duty import Sweep
from storage import digest_windows, last_times
from storage.change import Change
from storage.queue import connections, overdue, work


def run(sweep: Sweep, now: float) -> int:
    work.restart_rests_from_the_future()
    last_times.bring_back_from_the_future()
    connections.bring_back_from_the_future()
    digest_windows.bring_back_from_the_future(
        [name for name, one in sweep.types.items() if one.digest and one.digest.window_seconds]
    )
    return sweep.repair(overdue.waiting_since_the_future, _bring_back)


def _bring_back(change: Change, ids: Sequence[str]) -> list[Delivery]:
    """Any change moves the waits of the deliveries that it reads, so there is nothing to add."""
    return [change.deliveries[id] for id in ids if id in change.deliveries]
