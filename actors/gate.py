"""Stage 2: lets through what is still wanted, and calls off what is not."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from dramatiq.middleware import CurrentMessage

from channels.installed import Adapters
from notices import lifecycle
from notices.channel import QUEUE_OF, QUEUES
from notices.delivery import Delivery, Item
from notices.errors import Unavailable
from notices.routing import Route, Skip
from notices.status import Status
from storage import history
from storage.change import Change, changing_deliveries
from storage.records import Addressee

if TYPE_CHECKING:
    from actors.pipeline import Pipeline

log = logging.getLogger(__name__)

_OUTAGE_WAIT_SECONDS = 1


def gate(pipeline: "Pipeline", wave: Sequence[Sequence[str]]) -> None:
    items = {Item(*item) for item in wave}
    while True:
        try:
            return _admit(pipeline, items)
        except Unavailable:
            log.exception("waiting for the database", extra={"stage": "gate"})
            if pipeline.stopping.wait(_OUTAGE_WAIT_SECONDS):
                return None  # They are still queued, and the sweep will find them.


def _admit(pipeline: "Pipeline", items: set[Item]) -> None:
    seen = history.peek({item.delivery_id for item in items})
    current = sorted(one for one in seen if one.delivery.item in items)
    if len(items) == 1 and [one.delivery.status for one in current] == [Status.FAILED]:
        _dead_letter(*items)
        pipeline.wake_dispatch()
        return

    glimpses = [one for one in current if one.delivery.status is Status.QUEUED]
    queued = admitted = [one.delivery for one in glimpses]
    adapters = pipeline.installed.for_deliveries(queued)
    if not all(isinstance(verdict(d, notice, now, adapters), Route) for d, notice, now in glimpses):
        with changing_deliveries([delivery.id for delivery in queued]) as change:
            admitted = [delivery for delivery, _ in screen(change, items, adapters)]
    if stale := items - {delivery.item for delivery in queued}:
        each = [{"delivery": item.delivery_id} for item in stale]
        log.info("claim lost: the item is stale", extra={"stage": "gate", "each": each})

    # The broker's queue is one message shorter.
    pipeline.wake_dispatch({QUEUE_OF[delivery.channel] for delivery in queued} or QUEUES)
    if admitted:
        pipeline.claim(admitted)


def verdict(
    delivery: Delivery, notice: Addressee, now: float, adapters: Adapters
) -> Route | Skip | Delivery:
    """Where to send it; or why it is skipped; or the delivery as cancelled or expired."""
    unwanted = lifecycle.called_off(delivery, notice.status, now)
    return unwanted or adapters.reach(delivery.channel, delivery.tenant, notice.recipient)


def screen(change: Change, items: set[Item], adapters: Adapters) -> list[tuple[Delivery, Route]]:
    """The gate's conditions, under the lock. Calls off those that fail, and returns the rest."""
    passed = []
    for delivery in change.among(sorted(item.delivery_id for item in items), Status.QUEUED):
        if delivery.item not in items:
            continue
        found = verdict(delivery, change.notice_of(delivery), change.now, adapters)
        if isinstance(found, Route):
            passed.append((delivery, found))
        elif isinstance(found, Skip):
            change.save(lifecycle.moved(delivery, Status.SKIPPED, found.reason), found.explanation)
        else:
            change.save(found)
    return passed


def _dead_letter(item: Item) -> None:
    """An exhausted delivery's last ticket is good once, so a repeat makes no second letter."""
    with changing_deliveries([item.delivery_id]) as change:
        last = [d for d in change.among([item.delivery_id], Status.FAILED) if d.item == item]
        for delivery in last:
            change.save(delivery._replace(ticket=None, check_at=None))
    message: Any = CurrentMessage.get_current_message()
    if last and message:
        log.warning("dead-lettered", extra={"stage": "gate", "delivery": item.delivery_id})
        message.fail()
