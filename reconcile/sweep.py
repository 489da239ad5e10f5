"""The duties, and the record of when all of them last got through their work."""

from threading import Lock

from reconcile import (
    clock_steps,
    dead_letters,
    erasures,
    expiry,
    feed,
    holds,
    inboxes,
    leases,
    lookups,
    receipts,
    restores,
    retention,
    stranded,
    withdrawals,
)
from reconcile.duty import Sweep
from storage import last_times
from storage.engine import database

# In one pass, each sees what those before it did.
DUTIES = {
    "restores": restores.run,
    "clock_steps": clock_steps.run,
    "leases": leases.run,
    "withdrawals": withdrawals.run,
    "expiry": expiry.run,
    "stranded": stranded.run,
    "holds": holds.run,
    "lookups": lookups.run,
    "receipts": receipts.run,
    "erasures": erasures.run,
    "feed": feed.run,
    "inboxes": inboxes.run,
    "retention": retention.run,
    "dead_letters": dead_letters.run,
}


class Rounds:
    """Runs duties, on any threads. A sweep has finished when each has run since the last one."""

    def __init__(self, sweep: Sweep) -> None:
        self._sweep = sweep
        self._left = set(DUTIES)
        self._lock = Lock()

    def run(self, duty: str) -> int:
        done = DUTIES[duty](self._sweep, database.now())
        with self._lock:
            self._left.discard(duty)
            if self._left:
                return done
            self._left = set(DUTIES)
        last_times.set_now(last_times.SWEEP)
        return done


def run_once(sweep: Sweep) -> dict[str, int]:
    """Returns how many repairs each duty made. One duty's failure does not stop the others."""
    rounds, done, failures = Rounds(sweep), {}, []
    for duty in DUTIES:
        try:
            done[duty] = rounds.run(duty)
        except Exception as error:
            failures.append(error)
    if failures:
        raise failures[0]
    return done
