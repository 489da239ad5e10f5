"""The conditions that the gate applies, and that the claim applies again under its lock."""

from collections.abc import Mapping, Sequence

from actors.runtime.progress import Progress
from channels.installed import Adapters
from notices import lifecycle
from notices.delivery import Delivery, Item
from notices.routing import Route, Skip, decide
from notices.status import Status
from storage import workers
from storage.change import Change
from storage.reads.history import DeliverySnapshot

Routes = dict[Item, Route | Skip]


def find_routes(wave: Sequence[DeliverySnapshot], adapters: Adapters, progress: Progress) -> Routes:
    """This runs the adapters' code, so never call it under a lock."""
    routes = {}
    for delivery, notice, _ in wave:
        decision = decide(delivery.channel, delivery.tenant, notice.recipient, adapters.reach)
        routes[delivery.item] = decision
        progress.report("gate")
    return routes


def screen(
    change: Change, routes: Routes, setups: Mapping[str, str]
) -> list[tuple[Delivery, Route]]:
    """Calls off those that fail, and returns the rest. `setups` are this worker's."""
    passed = []
    for delivery in change.among(sorted(item.delivery_id for item in routes), Status.QUEUED):
        route = routes.get(delivery.item)
        if route is None:
            continue
        notice = change.notice_of(delivery)
        if unwanted := lifecycle.called_off(delivery, notice.status, change.now):
            change.save(unwanted)
        elif isinstance(route, Skip):
            _decline(change, delivery, route, setups.get(delivery.channel))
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
