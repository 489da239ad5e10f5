"""A send whose worker never reported back becomes ambiguous, unless it cannot have left."""

from collections.abc import Sequence
from functools import partial

from notices import lifecycle
from notices.delivery import Delivery
from notices.status import Status
from reconcile.duty import Sweep, repaired
from storage.change import Change
from storage.queue import overdue


def run(sweep: Sweep, now: float) -> int:
    return sweep.repair(lambda: overdue.past_lease(now), partial(_end, sweep))


def _end(sweep: Sweep, change: Change, ids: Sequence[str]) -> list[Delivery]:
    sending = change.among(ids, Status.SENDING)
    over = [one for one in sending if one.latest_attempt.lease_until <= change.now]
    for delivery in over:
        notice = change.notice_of(delivery).status
        change.save(lifecycle.abandoned(delivery, notice, change.now, sweep.settings))
    return repaired(change, "lease_expired", over)
