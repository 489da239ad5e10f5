"""How a batch's deliveries stand, counted as they change so that reading costs nothing more."""

from collections import Counter
from typing import NamedTuple

from notices.delivery import Delivery
from notices.status import CALLED_OFF, Status
from storage.engine import database
from storage.engine.statement import Statement
from storage.models import BatchCounts
from storage.records import NoticeState
from storage.upserts import adding_up, any_shard

_HAVE_REASONS = CALLED_OFF | {Status.FAILED}
_ADD = adding_up(BatchCounts, ("batch", "tenant", "channel", "status", "reason", "shard", "number"))
_READ = """
    SELECT channel, status, reason, sum(number) FROM batch_counts WHERE batch = ? AND tenant = ?
    GROUP BY 1, 2, 3 HAVING sum(number) <> 0 ORDER BY 1, 2, 3
"""


class StatusCount(NamedTuple):
    channel: str
    status: str
    reason: str  # Empty unless it has ended without going.
    deliveries: int


class Counts(NamedTuple):
    notices: int
    deliveries: list[StatusCount]


class BatchTally:
    def __init__(self) -> None:
        self._numbers: Counter[tuple[str, ...]] = Counter()

    def add_notice(self, notice: NoticeState, number: int = 1) -> None:
        if notice.batch:
            self._numbers[notice.batch, notice.tenant, "", "", ""] += number

    def add(self, delivery: Delivery, number: int = 1) -> None:
        if delivery.batch:
            reason = delivery.reason if delivery.status in _HAVE_REASONS else None
            key = (delivery.batch, delivery.tenant, delivery.channel, delivery.status, reason or "")
            self._numbers[key] += number

    def statements(self) -> list[Statement]:
        """These go just before the counters, and in one order."""
        if not self._numbers:
            return []
        shard = any_shard()
        return _ADD([(*key, shard, n) for key, n in sorted(self._numbers.items()) if n])


def read(tenant: str, batch: str) -> Counts:
    found = list(map(StatusCount._make, database.rows(_READ, batch, tenant)))
    notices = sum(one.deliveries for one in found if not one.channel)
    return Counts(notices, [one for one in found if one.channel])
