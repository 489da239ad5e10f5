"""Operators' pauses."""

from notices.flow import Pause
from storage import database
from storage.models import Pauses


def current() -> list[Pause]:
    sql = "SELECT tenant, channel, operator, since FROM pauses ORDER BY tenant, channel"
    return list(map(Pause._make, database.rows(sql)))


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
        database.wake_dispatchers_now()
        return int(query.execute())
