"""Lets one delivery probe each held connection, and gives up on those held for a day."""

from notices import lifecycle
from notices.flow import HOLD_LIMIT_SECONDS, Connection
from notices.status import Status
from reconcile.duty import Sweep, repaired
from storage import connections, overdue
from storage.change import changing_deliveries


def run(sweep: Sweep, now: float) -> int:
    done = 0
    for connection in connections.held_or_waiting():
        if connection.held_since is None:
            continue
        if connection.held_since <= now - HOLD_LIMIT_SECONDS:
            done += _fail_the_oldest(sweep, connection, now - HOLD_LIMIT_SECONDS)
        _choose_probe(connection, now, sweep.settings.sweep_seconds)
    return done


def _fail_the_oldest(sweep: Sweep, connection: Connection, limit: float) -> int:
    done = 0
    for ids in sweep.batches(lambda: overdue.waiting_since(connection, limit)):
        with changing_deliveries(ids) as change:
            for delivery in change.among(ids, Status.QUEUED):
                failed = lifecycle.moved(delivery, Status.FAILED, connection.held_code)
                change.save(failed, f"Its connection was held for 24 hours: {failed.reason}")
                done += repaired(change, "hold_expired", delivery)
    return done


def _choose_probe(seen: Connection, now: float, interval: float) -> None:
    # Every process sweeps. Together they still probe once an interval.
    if seen.probed_at > now - interval:
        return
    ticket = overdue.least_recently_tried(seen, now)
    with connections.changing([seen.name]) as current:
        connection = current[seen.name]
        if ticket and connection.held and connection.probed_at == seen.probed_at:
            current[seen.name] = connection._replace(probe=ticket, probed_at=now)
