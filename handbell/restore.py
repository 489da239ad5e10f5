"""What an operator does after restoring a backup."""

from collections.abc import Iterator

from handbell.actions import matching
from notices import lifecycle
from notices.delivery import RESTORED
from notices.status import OPEN, Status
from storage.change import changing_deliveries
from storage.history import Filter


def give_up(lost_at: float, operator: str, preview: bool) -> Iterator[str]:
    """Fails what a backup holds as open, but the lost database may since have sent."""
    for ids in matching(Filter(), sorted(OPEN)):
        with changing_deliveries(ids) as change:
            due = [d for status in OPEN for d in change.among(ids, status) if d.due_at <= lost_at]
            for was in () if preview else due:
                failed = lifecycle.moved(was, Status.FAILED, RESTORED)
                change.save(failed._replace(operator=operator))
        yield from sorted(delivery.id for delivery in due)
