"""Ends what a connection was made to wait for, when an operator or new credentials say so."""

from notices import lifecycle
from notices.channel import owner_of
from notices.delivery import NEXT_DAY, RATE_LIMIT
from notices.status import Status
from storage.change import changing_deliveries
from storage.engine import database
from storage.engine.chunks import chunks
from storage.queue import connections, destinations

_WAITING = """
    SELECT id FROM deliveries WHERE {} AND due_at > epoch_now()
    AND channel || '' = COALESCE(?, channel) AND tenant || '' = COALESCE(?, tenant)
    ORDER BY notice_id || ''
"""
_WAITING_FOR = {
    RATE_LIMIT: _WAITING.format(f"waits_for = '{RATE_LIMIT}'"),
    NEXT_DAY: _WAITING.format(f"status = 'queued' AND waits_for = '{NEXT_DAY}'"),
}


def note_credentials(name: str, digest: str) -> None:
    """Renews the connection if these are not the ones that it had."""
    if database.rows("SELECT 1 FROM connections WHERE name = ? AND credentials = ?", name, digest):
        return
    with database.transaction():
        renew(name)
        database.execute(("UPDATE connections SET credentials = ? WHERE name = ?", [digest, name]))


def renew(name: str) -> None:
    """New credentials lift a hold and end a rate limit, and what failed before is forgotten."""
    channel, tenant = owner_of(name)
    _bring_forward(RATE_LIMIT, tenant, channel.value)
    with connections.changing([name]) as current:
        current[name] = current[name].renewed()
        destinations.forget_all(name)


def end_waits(tenant: str | None, channel: str | None) -> int:
    """Ends the waits after a 429, and for tomorrow's segments. Returns how many there were.

    None stands for all. A connection that tenants share keeps its wait if one is named.
    """

    def is_named(name: str) -> bool:
        its_channel, its_tenant = owner_of(name)
        return channel in (None, its_channel) and tenant in (None, its_tenant)

    now = database.now()
    waiting = [one.name for one in connections.held_or_waiting() if one.resume_at > now]
    deliveries = sum(_bring_forward(wait, tenant, channel) for wait in _WAITING_FOR)
    with connections.changing(list(filter(is_named, waiting))) as current:
        for name in current:
            current[name] = current[name].resumed()
    return deliveries + len(current)


def _bring_forward(wait: str, tenant: str | None, channel: str | None) -> int:
    ids = [id for (id,) in database.rows(_WAITING_FOR[wait], channel, tenant)]
    for batch in chunks(ids):
        with changing_deliveries(batch) as change:
            for delivery in change.among(batch, Status.QUEUED):
                if delivery.waits_for == wait:
                    change.save(lifecycle.requeued(delivery, change.now))
    return len(ids)
