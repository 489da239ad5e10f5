"""One pass over every duty."""

from reconcile import dead_letters, expiry, holds, leases, lookups, receipts, retention, stranded
from reconcile.duty import Sweep
from storage import database, marks

# Those that need only the database go first, so that no provider can delay them.
DUTIES = {
    "leases": leases.run,
    "expiry": expiry.run,
    "stranded": stranded.run,
    "holds": holds.run,
    "lookups": lookups.run,
    "receipts": receipts.run,
    "retention": retention.run,
    "dead_letters": dead_letters.run,
}


def run_once(sweep: Sweep) -> dict[str, int]:
    """Returns how many repairs each duty made. One duty's failure does not stop the others."""
    done, failures = {}, []
    for name, duty in DUTIES.items():
        try:
            done[name] = duty(sweep, database.now())
        except Exception as error:
            failures.append(error)
    if failures:
        raise failures[0]
    marks.set_now(marks.SWEEP)
    return done
