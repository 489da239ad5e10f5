"""What an operator does after restoring a backup."""

from collections.abc import Iterator

from notices import lifecycle
from notices.delivery import RESTORED
from notices.status import OPEN, Status
from storage import overdue, restores
from storage.change import changing_deliveries


def give_up(lost_at: float, operator: str, preview: bool) -> Iterator[list[str]]:
    """Fails what the backup holds as open and the lost database may have sent. Yields the ids."""
    # What came in after the restore was noticed is this database's own.
    limit = min(lost_at, restores.noticed_at() or lost_at)
    for ids in overdue.every_open_since(limit):
        if preview:
            yield ids
            continue
        with changing_deliveries(ids) as change:
            still_open = [one for status in OPEN for one in change.among(ids, status)]
            for was in still_open:
                failed = lifecycle.moved(was, Status.FAILED, RESTORED)
                change.save(failed._replace(operator=operator))
        yield sorted(delivery.id for delivery in still_open)


def release() -> int:
    """Ends the restore, and lets go what it still keeps back. Returns how many that is."""
    restored_at = restores.noticed_at()
    if restored_at is None:
        return 0
    restores.settle()  # First: if this is cut short, the sweep queues the rest.
    released = 0
    for ids in overdue.every_open_since(restored_at):
        with changing_deliveries(ids) as change:
            for delivery in change.among(ids, Status.QUEUED):
                if not delivery.ticket:
                    wait = max(delivery.due_at - change.now, 0)
                    change.save(lifecycle.requeued(delivery, change.now, wait))
        released += len(ids)
    return released
