"""Keeps the event feed short: places new events, so that no reader need, and deletes old ones."""

from reconcile.duty import Sweep
from storage.feed import upkeep


def run(sweep: Sweep, now: float) -> int:
    upkeep.place_arrivals()
    done, has_time = 0, sweep.time_allowed()
    while has_time() and (deleted := upkeep.delete_some_before(now - upkeep.KEPT_SECONDS)):
        done += deleted
    return done
