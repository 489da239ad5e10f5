"""Cancels what withdrawn batches still have queued. None of it can be claimed meanwhile."""

from reconcile.duty import Sweep
from storage.batching import batches


def run(sweep: Sweep, now: float) -> int:
    has_time = sweep.time_allowed()
    return sum(batches.withdraw_notices(*key, has_time) for key in batches.being_withdrawn())
