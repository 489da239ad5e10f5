"""Stage 3: takes the one lease under which a delivery may be sent."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from actors import contents
from actors.runtime.progress import Progress
from actors.runtime.slots import Slots
from actors.runtime.wakers import Wakers
from actors.screening import Routes, as_wished, find_routes, screen
from actors.send import Claim
from actors.waiting import free_to_go, not_kept_back
from channels import writes
from channels.adapter import Adapter
from channels.installed import Adapters, InstalledChannels
from notices import lifecycle
from notices.channel import QUEUE_OF
from notices.delivery import Delivery
from notices.lease import Lease, lease_seconds
from notices.routing import Route
from notices.settings import DeliverySettings, PeopleSettings
from notices.status import Status
from notices.terms import RANK
from storage import claim_count, conversations, restores, wishes
from storage.alone import together_or_alone
from storage.change import changing_deliveries, claiming
from storage.conversations import Opening
from storage.engine import database
from storage.reads.history import DeliverySnapshot

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class ClaimStage:
    settings: DeliverySettings
    people: PeopleSettings
    installed: InstalledChannels
    slots: Mapping[str, Slots]
    progress: Progress
    wakers: Wakers
    send: Callable[[Claim], None]

    def __call__(self, waiting: list[DeliverySnapshot]) -> None:
        queue = QUEUE_OF[waiting[0].delivery.channel]
        slots = self.slots[queue]
        slots.has_wave_in_hand = True
        try:
            self.wakers.wake([queue])  # The broker's queue is one message shorter.
            self._start_as_slots_come_free(sorted(waiting, key=_rank), slots)
        finally:
            slots.has_wave_in_hand = False
            if slots.are_calls_slow:
                self.wakers.wake([queue])

    def _start_as_slots_come_free(self, waiting: list[DeliverySnapshot], slots: Slots) -> None:
        while waiting:
            # Slots first: a crash puts every claimed delivery in doubt, sent or not.
            self.progress.rest()
            taken = slots.take(min(len(waiting), self.settings.concurrency))
            self.progress.report("claim")
            if not taken:
                _put_back([one.delivery for one in waiting])
                return
            self._claim_and_start(waiting[:taken], slots)
            waiting = waiting[taken:]

    def _claim_and_start(self, wave: list[DeliverySnapshot], slots: Slots) -> None:
        """Each of the wave holds a slot. Those that are not started give theirs back."""
        started: list[Claim] = []

        def start(some: Sequence[DeliverySnapshot]) -> list[Claim]:
            won = self._claim(some)
            for one in won:
                slots.run(partial(self.send, one))
                started.append(one)
            return won

        try:
            together_or_alone(wave, start, lambda one: one.delivery.id, "claim")
        finally:
            slots.release(len(wave) - len(started))
        _log([one.delivery for one in wave], started)

    def _claim(self, wave: Sequence[DeliverySnapshot]) -> list[Claim]:
        deliveries = [one.delivery for one in wave]
        adapters = self.installed.for_deliveries(deliveries)
        routes = find_routes(wave, adapters, self.progress)
        openings = _openings(deliveries, adapters, routes)
        with database.connected():  # One connection for all of it, as borrowing one has its cost.
            return self._take_leases(wave, adapters, routes, openings)

    def _take_leases(
        self,
        wave: Sequence[DeliverySnapshot],
        adapters: Adapters,
        routes: Routes,
        openings: dict[str, Opening],
    ) -> list[Claim]:
        opened = conversations.known(openings.values())
        content = contents.of_wave(wave)
        is_restored = restores.noticed_at() is not None
        # No later than the database will have it.
        began_at, clock_gap = time.monotonic(), writes.clock_gap()
        won = []
        with claiming([one.notice.id for one in wave]) as change:
            wanted = screen(change, routes, self.installed.setups)
            wished = wishes.read(
                [(d.tenant, change.notice_of(d).recipient, route) for d, route in wanted],
                self.people,
            )
            wanted = as_wished(change, wanted, wished, wave)
            if is_restored:
                wanted = not_kept_back(change, wanted)
            for delivery, route in free_to_go(change, wanted, self.installed, self.settings):
                adapter, opening = _adapter(adapters, delivery), openings.get(delivery.id)
                destination = opened.get(opening, route.address) if opening else route.address
                timing = self.installed.timing(delivery.channel)
                lease = Lease.starting(change.now, change.steady_now, timing)
                sending = lifecycle.claimed(
                    delivery,
                    route,
                    destination=destination,
                    account=adapter.credentials_digest,
                    lease=lease,
                    now=change.now,
                    awaits_go_ahead=adapter.asks_go_ahead,
                )
                change.save(sending, f"Attempt {sending.attempts}")
                claim = Claim(
                    delivery=sending,
                    content=content[delivery.id].naming(delivery.tenant, wished.people),
                    adapter=adapter,
                    timing=timing,
                    lease_ends=began_at + lease_seconds(timing),
                    clock_gap=clock_gap,
                )
                won.append(claim)
            count = claim_count.add_one() if won else 0
        claim_count.record(count)
        return won


def _rank(one: DeliverySnapshot) -> int:
    return RANK[one.delivery.terms.priority]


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
    attempts = {one.delivery.id: one.delivery.attempt_id for one in won}
    if attempts:
        each = [{"delivery": id, "attempt": attempt} for id, attempt in attempts.items()]
        log.info("claim won", extra={"stage": "claim", "each": each})
    if lost := [{"delivery": delivery.id} for delivery in wave if delivery.id not in attempts]:
        log.info(
            "claim lost: taken, called off or told to wait", extra={"stage": "claim", "each": lost}
        )
