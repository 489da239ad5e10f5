"""The people whom tenants have stored."""

import json
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from notices import happening, lifecycle
from notices.channel import Channel
from notices.delivery import DIGEST, QUIET_HOURS
from notices.people import Mute, MutedBy, Person, PersonKey
from notices.status import Status
from storage import claims, digest_windows, lock_spaces, models
from storage.change import changing_deliveries
from storage.engine import database
from storage.engine.chunks import chunks
from storage.engine.statement import Prepared
from storage.feed import arrivals
from storage.upserts import replacing

_READ = Prepared(f"SELECT tenant, {', '.join(Person._fields)} FROM people WHERE key = ANY(?)")
_STORE = replacing(models.People, ("key", "tenant", *Person._fields))
_WAITING_OUT_QUIET_HOURS = f"""
    SELECT deliveries.id, notices.due_at FROM notices JOIN deliveries ON notice_id = notices.id
    WHERE name = ANY(?) AND kind = 'person' AND notices.tenant || '' = ?
      AND notices.status IN ('routed', 'delivering')
      AND waits_for || '' IN ('{QUIET_HOURS}', '{DIGEST}')
"""


@dataclass(frozen=True)
class Editing:
    now: float
    people: dict[str, Person]  # By id. What the block puts here is stored.


def key_of(tenant: str, id: str) -> str:
    """A tenant's keys all begin alike, and as no other's do."""
    return f"{len(tenant)}:{tenant}:{id}"


def read(keys: Collection[PersonKey]) -> dict[PersonKey, Person]:
    found = database.rows(_READ, [key_of(*key) for key in keys]) if keys else []
    return {(tenant, row[0]): _person_from(row) for tenant, *row in found}


def get(tenant: str, id: str) -> Person | None:
    return read([(tenant, id)]).get((tenant, id))


@contextmanager
def editing(tenant: str, ids: Collection[str]) -> Iterator[Editing]:
    """Gives those that are stored. Once it is left, every claim goes by what was changed."""
    with database.transaction():
        now = lock(tenant)
        were = {id: one for (_, id), one in read([(tenant, id) for id in ids]).items()}
        edited = Editing(now, dict(were))
        yield edited
        changed = [one for id, one in edited.people.items() if one != were.get(id)]
        if changed:
            database.execute(*_STORE([_row_of(tenant, one) for one in changed]))
        arrivals.add(
            [
                happening.of_preferences(tenant, one.id, preferences, now)
                for one in changed
                if (preferences := _changed_preferences(were.get(one.id) or Person(one.id), one))
            ]
        )
    claims.wait_for_those_under_way()
    _decide_afresh(tenant, [one.id for one in changed if _night(one) != _night(were.get(one.id))])


def lock(tenant: str) -> float:
    """One transaction at a time writes a tenant's people. Returns the time."""
    alone = database.exclusive(lock_spaces.PEOPLE, [zlib.crc32(tenant.encode()) >> 1])
    return float(database.execute(*alone, ("SELECT epoch_now()", ())).fetchall()[0][0])


def _changed_preferences(was: Person, person: Person) -> list[str]:
    fields = ("muted", "quiet_hours")
    return [field for field in fields if getattr(was, field) != getattr(person, field)]


def _night(person: Person | None) -> tuple[object, object]:
    return (person.quiet_hours, person.timezone) if person else (None, None)


def _decide_afresh(tenant: str, ids: list[str]) -> None:
    """What waited for these people's old quiet hours to end need not wait for that now."""
    notice_due_at = dict(database.rows(_WAITING_OUT_QUIET_HOURS, ids, tenant)) if ids else {}
    for batch in chunks(list(notice_due_at)):
        with changing_deliveries(batch) as change:
            for one in change.among(batch, Status.QUEUED):
                if one.waits_for == QUIET_HOURS:
                    change.save(lifecycle.no_longer_quiet(one, notice_due_at[one.id], change.now))
            database.execute(digest_windows.looking_afresh(batch))


def _row_of(tenant: str, person: Person) -> tuple[str | None, ...]:
    *plain, quiet_hours, muted = person
    hours = None if quiet_hours is None else json.dumps(quiet_hours)
    mutes = json.dumps(muted, separators=(",", ":")) if muted else None
    return key_of(tenant, person.id), tenant, *plain, hours, mutes


def _person_from(row: Sequence[Any]) -> Person:
    *plain, quiet_hours, muted = row
    mutes = {
        category: {Channel(name): Mute(MutedBy(by), at) for name, (by, at) in channels.items()}
        for category, channels in (json.loads(muted) if muted else {}).items()
    }
    return Person._make([*plain, quiet_hours and json.loads(quiet_hours), mutes])
