"""Stage 2: lets through what is still wanted, and calls off what is not."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from threading import Event
from typing import Any

from dramatiq.middleware import CurrentMessage

from actors.runtime.progress import Progress
from actors.runtime.wakers import Wakers
from actors.screening import find_routes, screen
from channels.installed import InstalledChannels
from notices import lifecycle
from notices.delivery import Item
from notices.errors import Unavailable
from notices.routing import Route
from notices.status import Status
from storage.alone import together_or_alone
from storage.change import changing_deliveries
from storage.reads import history
from storage.reads.history import DeliverySnapshot

log = logging.getLogger(__name__)

_OUTAGE_WAIT_SECONDS = 1


@dataclass(frozen=True, kw_only=True)
class GateStage:
    installed: InstalledChannels
    progress: Progress
    wakers: Wakers
    stopping: Event
    claim: Callable[[list[DeliverySnapshot]], None]

    def __call__(self, wave: Sequence[Sequence[str]]) -> None:
        items = sorted({Item(*item) for item in wave})
        try:
            while not self._has_passed_on(items):
                if self.stopping.wait(_OUTAGE_WAIT_SECONDS):
                    return  # They are still queued, and the sweep will find them.
        finally:
            self.progress.rest()

    def _has_passed_on(self, items: list[Item]) -> bool:
        self.progress.report("gate")
        try:
            admit = partial(self._admit, is_alone=len(items) == 1)
            admitted = together_or_alone(items, admit, lambda item: item.delivery_id, "gate")
            if admitted:
                self.claim(admitted)
            else:
                self.wakers.wake()  # Some queue is one message shorter.
        except Unavailable:
            log.exception("waiting for the database", extra={"stage": "gate"})
            return False
        return True

    def _admit(self, items: Sequence[Item], is_alone: bool) -> list[DeliverySnapshot]:
        seen = history.peek({item.delivery_id for item in items})
        given = set(items)
        current = sorted(one for one in seen if one.delivery.item in given)
        if is_alone and [one.delivery.status for one in current] == [Status.FAILED]:
            _dead_letter(*items)
            return []

        queued = [one for one in current if one.delivery.status is Status.QUEUED]
        if stale := given - {one.delivery.item for one in queued}:
            each = [{"delivery": item.delivery_id} for item in stale]
            log.info("claim lost: the item is stale", extra={"stage": "gate", "each": each})

        adapters = self.installed.for_deliveries(one.delivery for one in queued)
        routes = find_routes(queued, adapters, self.progress)
        is_any_unwanted = any(lifecycle.called_off(d, n.status, now) for d, n, now, _ in queued)
        if not is_any_unwanted and all(isinstance(route, Route) for route in routes.values()):
            return queued
        with changing_deliveries([item.delivery_id for item in routes]) as change:
            passed = {delivery.id for delivery, _ in screen(change, routes, self.installed.setups)}
        return [one for one in queued if one.delivery.id in passed]


def _dead_letter(item: Item) -> None:
    """An exhausted delivery's last ticket is good once, so a repeat makes no second letter."""
    with changing_deliveries([item.delivery_id]) as change:
        last = [d for d in change.among([item.delivery_id], Status.FAILED) if d.item == item]
        for delivery in last:
            change.save(lifecycle.without_last_ticket(delivery))
    message: Any = CurrentMessage.get_current_message()
    if last and message:
        log.warning("dead-lettered", extra={"stage": "gate", "delivery": item.delivery_id})
        message.fail()
