"""Stage 3: takes the one lease under which a delivery may be sent."""

import logging
import time
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from actors.gate import Routes, find_routes, screen
from actors.send import Claim
from actors.waiting import free_to_go, not_kept_back
from channels import writes
from channels.adapter import Adapter
from channels.installed import Adapters
from notices import lifecycle
from notices.channel import QUEUE_OF
from notices.delivery import Delivery
from notices.lease import Lease, lease_seconds
from notices.routing import Route
from notices.status import Status
from storage import conversations, restores, steady_clock
from storage.alone import together_or_alone
from storage.change import changing_deliveries, changing_notices
from storage.conversations import Opening
from storage.reads.history import DeliverySnapshot

if TYPE_CHECKING:
    from actors.pipeline import Pipeline

log = logging.getLogger(__name__)


def claim(pipeline: "Pipeline", waiting: list[DeliverySnapshot]) -> None:
    slots = pipeline.slots[QUEUE_OF[waiting[0].delivery.channel]]
    while waiting:
        # Slots first: a crash puts every claimed delivery in doubt, sent or not.
        pipeline.progress.rest()
        taken = slots.take(len(waiting))
        pipeline.progress.report("claim")
        if not taken:
            return _put_back([one.delivery for one in waiting])
        wave, waiting = waiting[:taken], waiting[taken:]
        started = 0

        def claim_and_start(some: Sequence[DeliverySnapshot]) -> list[Claim]:
            nonlocal started
            won = _claim(pipeline, some)
            for one in won:
                slots.run(partial(pipeline.send, one))
            started += len(won)
            return won

        try:
            won = together_or_alone(wave, claim_and_start, lambda one: one.delivery.id, "claim")
        finally:
            slots.release(taken - started)
        _log([one.delivery for one in wave], won)
    return None


def _claim(pipeline: "Pipeline", wave: Sequence[DeliverySnapshot]) -> list[Claim]:
    adapters, routes = find_routes(pipeline, wave)
    openings = _openings([one.delivery for one in wave], adapters, routes)
    opened = conversations.known(openings.values())
    is_restored = restores.noticed_at() is not None
    # No later than the database will have it.
    lease_ends, clock_gap = time.monotonic() + lease_seconds(pipeline.settings), writes.clock_gap()
    won = []
    with changing_notices([one.delivery.notice_id for one in wave]) as change:
        wanted = screen(pipeline, change, routes)
        if is_restored:
            wanted = not_kept_back(change, wanted)
        lease = Lease.starting(change.now, steady_clock.now(), pipeline.settings)
        for delivery, route in free_to_go(change, wanted, pipeline.installed, pipeline.settings):
            adapter, opening = _adapter(adapters, delivery), openings.get(delivery.id)
            destination = opened.get(opening, route.address) if opening else route.address
            account = adapter.credentials_digest
            sending = lifecycle.claimed(delivery, route, destination, account, lease, change.now)
            change.save(sending, f"Attempt {sending.attempts}")
            won.append(Claim(sending, adapter, lease_ends, clock_gap))
        count = restores.count_claim() if won else 0
    restores.record_claim(count)
    return won


def _openings(wave: list[Delivery], adapters: Adapters, routes: Routes) -> dict[str, Opening]:
    """For each delivery whose destination may be remembered, what it is remembered by."""
    openings = {}
    for delivery in wave:
        if isinstance(route := routes[delivery.item], Route):
            adapter = _adapter(adapters, delivery)
            digest = adapter.credentials_digest  # Worked out here, outside the lock.
            if digest and adapter.opens_once(route.address):
                openings[delivery.id] = Opening(delivery.connection, route.address, digest)
    return openings


def _put_back(unclaimed: list[Delivery]) -> None:
    """This process is stopping. Another takes them up at once."""
    items = {delivery.item for delivery in unclaimed}
    with changing_deliveries([item.delivery_id for item in items]) as change:
        for delivery in change.among([item.delivery_id for item in items], Status.QUEUED):
            if delivery.item in items:
                change.save(lifecycle.requeued(delivery, change.now))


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
