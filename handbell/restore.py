"""What an operator does after restoring a backup."""

from collections.abc import Iterator

from notices import lifecycle
from notices.delivery import RESTORED
from notices.status import OPEN, Status
from storage import overdue, restores
from storage.change import changing_deliveries


def give_up(lost_at: float, operator: str, preview: bool) -> Iterator[list[str]]:
    """Fails what the backup holds as open and the lost database may have sent. Yields the ids."""
    is_noticed = restores.noticed_at() is not None
    for ids in overdue.every_open_since(lost_at):
        if is_noticed:  # What came in since then is this database's own.
            ids = sorted(restores.kept_back_among(ids))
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
    """Ends the restore, and lets go what it still keeps back. Returns how many that is.

    If this is cut short, or races a worker, the sweep queues what is left without a ticket.
    """
    kept_back = list(restores.every_kept_back())
    restores.settle()
    released = 0
    for ids in kept_back:
        with changing_deliveries(ids) as change:
            released += sum(len(change.among(ids, status)) for status in OPEN)
            for delivery in change.among(ids, Status.QUEUED):
                if not delivery.ticket:
                    wait = max(delivery.due_at - change.now, 0)
                    change.save(lifecycle.requeued(delivery, change.now, wait))
    return released
