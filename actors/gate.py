"""Stage 2: lets through what is still wanted, and calls off what is not."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from dramatiq.middleware import CurrentMessage

from channels.installed import Adapters
from notices import lifecycle
from notices.channel import QUEUE_OF, QUEUES
from notices.delivery import ANOTHER_TRY, Delivery, Item
from notices.errors import Unavailable
from notices.routing import Route, Skip
from notices.status import Status
from storage import workers
from storage.alone import together_or_alone
from storage.change import Change, changing_deliveries
from storage.reads import history
from storage.reads.history import DeliverySnapshot

if TYPE_CHECKING:
    from actors.pipeline import Pipeline

log = logging.getLogger(__name__)

Routes = dict[Item, Route | Skip]

_OUTAGE_WAIT_SECONDS = 1
_HANDOVER_SECONDS = 0.5


def gate(pipeline: "Pipeline", wave: Sequence[Sequence[str]]) -> None:
    items = sorted({Item(*item) for item in wave})
    try:
        while not _has_passed_on(pipeline, items):
            if pipeline.stopping.wait(_OUTAGE_WAIT_SECONDS):
                return  # They are still queued, and the sweep will find them.
    finally:
        pipeline.progress.rest()


def _has_passed_on(pipeline: "Pipeline", items: list[Item]) -> bool:
    pipeline.progress.report("gate")
    try:
        admit = partial(_admit, pipeline, is_alone=len(items) == 1)
        admitted = together_or_alone(items, admit, lambda item: item.delivery_id, "gate")
        # The broker's queue is one message shorter.
        pipeline.wake_dispatch({QUEUE_OF[one.delivery.channel] for one in admitted} or QUEUES)
        if admitted:
            pipeline.claim(admitted)
    except Unavailable:
        log.exception("waiting for the database", extra={"stage": "gate"})
        return False
    return True


def _admit(pipeline: "Pipeline", items: Sequence[Item], is_alone: bool) -> list[DeliverySnapshot]:
    seen = history.peek({item.delivery_id for item in items})
    current = sorted(one for one in seen if one.delivery.item in items)
    if is_alone and [one.delivery.status for one in current] == [Status.FAILED]:
        _dead_letter(*items)
        return []

    queued = [one for one in current if one.delivery.status is Status.QUEUED]
    if stale := set(items) - {one.delivery.item for one in queued}:
        each = [{"delivery": item.delivery_id} for item in stale]
        log.info("claim lost: the item is stale", extra={"stage": "gate", "each": each})

    _, routes = find_routes(pipeline, queued)
    is_any_unwanted = any(lifecycle.called_off(d, notice.status, now) for d, notice, now in queued)
    if not is_any_unwanted and all(isinstance(route, Route) for route in routes.values()):
        return queued
    with changing_deliveries([item.delivery_id for item in routes]) as change:
        passed = {delivery.id for delivery, _ in screen(pipeline, change, routes)}
    return [one for one in queued if one.delivery.id in passed]


def find_routes(pipeline: "Pipeline", wave: Sequence[DeliverySnapshot]) -> tuple[Adapters, Routes]:
    """This runs the adapters' code, so never call it under a lock."""
    adapters = pipeline.installed.for_deliveries(one.delivery for one in wave)
    routes = {}
    for delivery, notice, _ in wave:
        routes[delivery.item] = adapters.reach(delivery.channel, delivery.tenant, notice.recipient)
        pipeline.progress.report("gate")
    return adapters, routes


def screen(pipeline: "Pipeline", change: Change, routes: Routes) -> list[tuple[Delivery, Route]]:
    """The gate's conditions, under the lock. Calls off those that fail, and returns the rest."""
    passed = []
    for delivery in change.among(sorted(item.delivery_id for item in routes), Status.QUEUED):
        route = routes.get(delivery.item)
        if route is None:
            continue
        if unwanted := lifecycle.called_off(
            delivery, change.notice_of(delivery).status, change.now
        ):
            change.save(unwanted)
        elif isinstance(route, Skip):
            _decline(change, delivery, route, pipeline.installed.setups.get(delivery.channel))
        else:
            passed.append((delivery, route))
    return passed


def _decline(change: Change, delivery: Delivery, skip: Skip, own_setup: str | None) -> None:
    """Skips it, unless a live worker has another config for its channel and has yet to try."""
    declined = {*(delivery.declined_by or "").split(), own_setup} - {None}
    others = {worker.setups.get(delivery.channel) for worker in workers.every()} - {None}
    if others <= declined:
        change.save(lifecycle.moved(delivery, Status.SKIPPED, skip.reason), skip.explanation)
        return
    left = lifecycle.requeued(delivery, change.now, _HANDOVER_SECONDS, ANOTHER_TRY)
    change.save(left._replace(declined_by=" ".join(filter(None, declined))))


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
