"""Lets one delivery probe each held connection, and gives up on those held for a day."""

from collections.abc import Sequence

from notices import lifecycle
from notices.delivery import Delivery
from notices.destination import FORGOTTEN_AFTER_SECONDS
from notices.flow import HOLD_LIMIT_SECONDS, Connection
from notices.status import Status
from reconcile.duty import Sweep, repaired
from storage.change import Change
from storage.queue import connections, destinations, overdue

# A sweep that comes a moment early must not have to wait for the next.
_SHARE_OF_A_SWEEP_BETWEEN_PROBES = 0.9


def run(sweep: Sweep, now: float) -> int:
    held = [connection for connection in connections.held_or_waiting() if connection.held]
    for connection in held:
        _choose_probe(connection, now, sweep.settings.sweep_seconds)
    for name in destinations.connections_with_some(now - FORGOTTEN_AFTER_SECONDS):
        with connections.changing([name]):
            destinations.forget(name, now - FORGOTTEN_AFTER_SECONDS)
    limit = now - HOLD_LIMIT_SECONDS
    return sum(_fail_the_oldest(sweep, c, limit) for c in held if (c.held_since or now) <= limit)


def _fail_the_oldest(sweep: Sweep, connection: Connection, limit: float) -> int:
    def fail(change: Change, ids: Sequence[str]) -> list[Delivery]:
        queued = change.among(ids, Status.QUEUED)
        for delivery in queued:
            failed = lifecycle.moved(delivery, Status.FAILED, connection.held_code)
            change.save(failed, f"Its connection was held for 24 hours: {failed.reason}")
        return repaired(change, "hold_expired", queued)

    return sweep.repair(lambda: overdue.waiting_since(connection, limit), fail)


def _choose_probe(seen: Connection, now: float, interval: float) -> None:
    # Every process sweeps. Together they still probe once an interval.
    if seen.probed_at > now - interval * _SHARE_OF_A_SWEEP_BETWEEN_PROBES:
        return
    probe = overdue.next_probe(seen, now)
    with connections.changing([seen.name]) as current:
        connection = current[seen.name]
        if probe and connection.held and connection.probed_at == seen.probed_at:
            current[seen.name] = connection._replace(
                probe=probe.ticket, probed_tenant=probe.tenant, probed_at=now
            )
