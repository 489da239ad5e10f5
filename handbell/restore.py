"""What an operator does after restoring a backup."""

from collections.abc import Iterator

from notices import lifecycle
from notices.delivery import DIGEST, RESTORED
from notices.errors import Conflict
from notices.status import OPEN, Status
from notices.times import timestamp
from storage import digest_windows, restores
from storage.change import changing_deliveries
from storage.feed import upkeep
from storage.queue import overdue

_END_OF_TIME = 1e18


def give_up(lost_at: float, operator: str, preview: bool) -> Iterator[list[str]]:
    """Fails what the backup holds as open and the lost database may have sent. Yields the ids."""
    if lost_at < (copied_at := restores.copied_at() or 0):
        raise Conflict(
            f"--lost-at: the backup itself was still in use at {timestamp(copied_at)}, "
            "so the loss came later; check the time and its offset"
        )
    is_noticed = restores.noticed_at() is not None
    if not is_noticed and not preview:
        upkeep.begin_era()
    if not is_noticed:
        digest_windows.correct_due_times()
    for ids in overdue.every_open_since(lost_at):
        if is_noticed:  # What came in since then is this database's own.
            ids = sorted(restores.kept_back_among(ids))
        if preview:
            yield ids
            continue
        with changing_deliveries(ids) as change:
            still_open = [one for status in OPEN for one in change.among(ids, status)]
            for was in still_open:
                failed = lifecycle.ended_by(was, operator, Status.FAILED, RESTORED)
                change.save(failed, operator=operator)
        yield sorted(delivery.id for delivery in still_open)


def count_kept_back() -> int:
    return sum(len(restores.kept_back_among(ids)) for ids in overdue.every_open_since(_END_OF_TIME))


def release() -> None:
    """Ends the restore, and lets go what it still keeps back.

    If this is cut short, or races a worker, the sweep queues what is left without a ticket.
    """
    kept_back = list(restores.every_kept_back())
    restores.settle()
    for ids in kept_back:
        with changing_deliveries(ids) as change:
            for delivery in change.among(ids, Status.QUEUED):
                if not delivery.ticket and delivery.waits_for != DIGEST:
                    wait = max(delivery.due_at - change.now, 0)
                    change.save(lifecycle.requeued(delivery, change.now, wait))
