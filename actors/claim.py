"""Stage 3: takes the one lease under which a delivery may be sent."""

import logging
import time
from functools import partial
from typing import TYPE_CHECKING

from actors.gate import screen
from actors.send import Claim
from channels.adapter import Adapter
from channels.installed import Adapters
from notices import lifecycle
from notices.channel import QUEUE_OF
from notices.delivery import Delivery
from notices.flow import is_paused
from notices.routing import Route
from notices.status import Status
from storage import connections, pauses, work
from storage.change import Change, changing_deliveries, changing_notices

if TYPE_CHECKING:
    from actors.pipeline import Pipeline

log = logging.getLogger(__name__)


def claim(pipeline: "Pipeline", waiting: list[Delivery]) -> None:
    slots = pipeline.slots[QUEUE_OF[waiting[0].channel]]
    while waiting:
        # Slots first: a crash puts every claimed delivery in doubt, sent or not.
        taken = slots.take(len(waiting))
        if not taken:
            return _put_back(waiting)
        won: list[Claim] = []
        try:
            won = _claim(pipeline, waiting[:taken])
        finally:
            slots.release(taken - len(won))
        for one in won:
            slots.run(partial(pipeline.send, one))
        _log(waiting[:taken], won)
        waiting = waiting[taken:]
    return None


def _claim(pipeline: "Pipeline", wave: list[Delivery]) -> list[Claim]:
    lease = pipeline.settings.lease_seconds
    lease_ends = time.monotonic() + lease  # No later than the database will have it.
    won = []
    with changing_notices([delivery.notice_id for delivery in wave]) as change:
        adapters = pipeline.installed.for_deliveries(wave)
        wanted = screen(change, {delivery.item for delivery in wave}, adapters)
        for delivery, route in _free_to_go(pipeline, change, wanted):
            sending = lifecycle.claimed(delivery, route.address, change.now, lease)
            change.save(sending, f"Attempt {sending.attempts}")
            won.append(Claim(sending, _adapter(adapters, delivery), lease_ends))
    return won


def _free_to_go(
    pipeline: "Pipeline", change: Change, wanted: list[tuple[Delivery, Route]]
) -> list[tuple[Delivery, Route]]:
    """Enforces pauses, holds and paces. What must wait is put back, and spends no attempt."""
    paces = {
        delivery.connection: pipeline.installed.pace(delivery.channel) for delivery, _ in wanted
    }
    turns = work.tickets_whose_turn_it_is([delivery for delivery, _ in wanted if delivery.lane])
    paused = pauses.current()
    free = []
    with connections.changing([name for name in paces if paces[name].per_minute]) as counted:
        states = connections.read(paces.keys() - counted.keys())
        for delivery, route in wanted:
            name, pace = delivery.connection, paces[delivery.connection]
            has_turn = not route.lane or (route.lane == delivery.lane and delivery.ticket in turns)
            if (
                has_turn
                and not is_paused(paused, delivery.tenant, delivery.channel)
                and (counted.get(name) or states[name]).admits(delivery.ticket, pace, change.now)
            ):
                free.append((delivery, route))
                if name in counted:
                    counted[name] = counted[name].after_start(pace, change.now)
            else:
                change.save(lifecycle.requeued(delivery)._replace(lane=route.lane))
    return free


def _put_back(unclaimed: list[Delivery]) -> None:
    """This process is stopping. Another takes them up at once."""
    items = {delivery.item for delivery in unclaimed}
    with changing_deliveries([item.delivery_id for item in items]) as change:
        for delivery in change.among([item.delivery_id for item in items], Status.QUEUED):
            if delivery.item in items:
                change.save(lifecycle.requeued(delivery))


def _adapter(adapters: Adapters, delivery: Delivery) -> Adapter:
    adapter = adapters.get(delivery.channel, delivery.tenant)
    assert isinstance(adapter, Adapter)  # It has just given a route.
    return adapter


def _log(wave: list[Delivery], won: list[Claim]) -> None:
    attempts = {one.delivery.id: one.delivery.attempt for one in won}
    if attempts:
        each = [{"delivery": id, "attempt": attempt} for id, attempt in attempts.items()]
        log.info("claim won", extra={"stage": "claim", "each": each})
    if lost := [{"delivery": delivery.id} for delivery in wave if delivery.id not in attempts]:
        log.info(
            "claim lost: taken, called off or told to wait", extra={"stage": "claim", "each": lost}
        )
