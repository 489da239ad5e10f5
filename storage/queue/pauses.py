"""Operators' pauses."""

from notices.flow import Pause
from storage.engine import database
from storage.engine.statement import Prepared
from storage.models import Pauses

_CURRENT = Prepared("SELECT tenant, channel, operator, since FROM pauses ORDER BY tenant, channel")


def current() -> list[Pause]:
    return list(map(Pause._make, database.rows(_CURRENT)))


def add(tenant: str, channel: str, operator: str) -> None:
    with database.transaction():
        row = Pause(tenant, channel, operator, database.now())._asdict()
        Pauses.insert(row).on_conflict_ignore().execute()


def remove(tenant: str, channel: str) -> int:
    """Lifts every pause within that scope, and returns how many."""
    query = Pauses.delete()
    if tenant:
        query = query.where(Pauses.tenant == tenant)
    if channel:
        query = query.where(Pauses.channel == channel)
    with database.transaction():
        database.wake_dispatchers()
        return int(query.execute())
