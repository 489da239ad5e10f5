"""The conditions that the gate applies, and that the claim applies again under its lock."""

from collections.abc import Mapping, Sequence

from actors.runtime.progress import Progress
from channels.installed import Adapters
from notices import lifecycle
from notices.decision import Wait, Wishes
from notices.delivery import QUIET_HOURS, READ, Delivery, Event, Item
from notices.people import completed, stored_as
from notices.routing import Route, Skip
from notices.status import Status
from notices.times import when
from storage import workers
from storage.change import Change
from storage.reads.history import DeliverySnapshot

Routes = dict[Item, Route | Skip]
Routed = tuple[Delivery, Route]


def find_routes(wave: Sequence[DeliverySnapshot], adapters: Adapters, progress: Progress) -> Routes:
    """This runs the adapters' code, so never call it under a lock."""
    routes = {}
    for delivery, _, _, recipient in wave:
        routes[delivery.item] = adapters.reach(delivery.channel, delivery.tenant, recipient)
        progress.report("gate")
    return routes


def screen(change: Change, routes: Routes, setups: Mapping[str, str]) -> list[Routed]:
    """Calls off those that fail, and returns the rest. `setups` are this worker's."""
    passed = []
    for delivery in change.among(sorted(item.delivery_id for item in routes), Status.QUEUED):
        route = routes.get(delivery.item)
        if route is None:
            continue
        notice = change.notice_of(delivery)
        if unwanted := lifecycle.called_off(delivery, notice.status, change.now):
            change.save(unwanted)
        elif delivery.terms.unless_read_seconds and notice.is_read:
            change.save(lifecycle.moved(delivery, Status.CANCELLED, READ))
        elif isinstance(route, Skip):
            _decline(change, delivery, route, setups.get(delivery.channel))
        else:
            passed.append((delivery, route))
    return passed


def as_wished(
    change: Change, wanted: list[Routed], wishes: Wishes, wave: Sequence[DeliverySnapshot]
) -> list[Routed]:
    """Skips or puts off what a person does not want now, and returns the rest."""
    routed_for = {one.delivery.id: one.recipient for one in wave}
    passed = []
    for delivery, route in wanted:
        tenant, channel = delivery.tenant, delivery.channel
        given = change.notice_of(delivery).recipient
        recipient = completed(given, stored_as(given, tenant, wishes.people))
        decision = wishes.decide(tenant, given, channel, delivery.terms, route, change.now)
        if recipient.address_on(channel) != routed_for[delivery.id].address_on(channel):
            # It has changed since the gate, and only an adapter can read the new one.
            change.save(lifecycle.requeued(delivery, change.now))
        elif isinstance(decision, Skip):
            skipped = lifecycle.moved(delivery, Status.SKIPPED, decision.reason)
            change.save(skipped, decision.explanation)
        elif isinstance(decision, Wait):
            waiting = lifecycle.until_quiet_hours_end(delivery, decision.until, change.now)
            detail = f"It waits until {when(decision.until)}."
            change.save_with(waiting, Event(QUIET_HOURS, change.now, detail))
        else:
            passed.append((delivery, route))
    return passed


def _decline(change: Change, delivery: Delivery, skip: Skip, own_setup: str | None) -> None:
    """Skips it, unless a live worker has another config for its channel and has yet to try."""
    declined = {*(delivery.declined_by or "").split(), own_setup} - {None}
    others = {worker.setups.get(delivery.channel) for worker in workers.every()} - {None}
    if others <= declined:
        change.save(lifecycle.moved(delivery, Status.SKIPPED, skip.reason), skip.explanation)
    else:
        change.save(lifecycle.handed_over(delivery, filter(None, declined), change.now))
