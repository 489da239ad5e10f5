"""Running totals, kept in the transactions that they count.

So they are exact, survive restarts, and include what short-lived commands did.
"""

from bisect import bisect_left
from collections import defaultdict

from notices.channel import TRAITS
from notices.delivery import RESOLVED, Delivery
from notices.status import CALLED_OFF, OPEN, SUCCEEDED, Status
from storage import last_times
from storage.engine import database
from storage.engine.statement import Statement
from storage.models import Counters
from storage.upserts import adding_up, any_shard

LATENCY_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 900, 3600, 21600)
_HQ_FAILURES = {Status.FAILED, Status.EXPIRED, Status.SKIPPED}
_ADD = adding_up(Counters, ("name", "labels", "shard", "value"))


class Tally:
    def __init__(self) -> None:
        self._amounts: defaultdict[tuple[str, str], float] = defaultdict(float)

    def add(self, name: str, *labels: str, amount: float = 1) -> None:
        self._amounts[name, ",".join(labels)] += amount

    def add_move(self, was: Status | None, delivery: Delivery, now: float) -> None:
        status, channel = delivery.status, delivery.channel
        if status in OPEN or status is was:
            return
        self.add("deliveries", channel, status)
        if was is Status.SENDING and status not in CALLED_OFF:
            self.add("sends", channel, delivery.terms.priority)
        if TRAITS[channel].is_watched and status in _HQ_FAILURES:
            self.add("hq_failures")
        if status in SUCCEEDED and was in OPEN and delivery.reason != RESOLVED:
            # A look-up learns late of an acceptance that came during the attempt.
            is_late = was is not Status.SENDING and delivery.attempt
            accepted_at = delivery.latest_attempt.tried_at if is_late else now
            seconds = max(accepted_at - delivery.first_due_at, 0)
            self.add("latency_bucket", channel, str(bisect_left(LATENCY_BUCKETS, seconds)))
            self.add("latency_sum", channel, amount=seconds)

    def statements(self) -> list[Statement]:
        """These go last in a transaction, and in one order, as every writer shares the rows."""
        shard = any_shard()
        rows = [(*key, shard, amount) for key, amount in sorted(self._amounts.items())]
        hq_failed = ("hq_failures", "") in self._amounts
        return _ADD(rows) + ([last_times.setting(last_times.HQ_FAILURE)] if hq_failed else [])


def count(name: str, *labels: str, amount: float = 1) -> None:
    tally = Tally()
    tally.add(name, *labels, amount=amount)
    with database.transaction():
        database.execute(*tally.statements())


def totals() -> dict[tuple[str, ...], float]:
    """Keyed by the name followed by the labels."""
    found = database.rows("SELECT name, labels, sum(value) FROM counters GROUP BY name, labels")
    return {(name, *filter(None, labels.split(","))): value for name, labels, value in found}
