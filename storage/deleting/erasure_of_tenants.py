"""Erases a tenant, in steps that any process can take up where another was killed."""

import time
from collections.abc import Callable
from typing import NamedTuple

from notices.channel import TRAITS, connection_name
from notices.ids import first_id_at
from storage import claims, keyed_hashes, last_times, people
from storage.access import person_tokens
from storage.deleting import erasure
from storage.engine import database
from storage.feed import upkeep
from storage.queue import pauses

_REQUESTS_A_LOOK = 2000
_ROWS_A_BATCH = 500
_LATE_SECONDS = 300  # Allows for a slow commit, and for hosts whose clocks differ.

# The update takes a lock, so that no other process finishes now and leaves the new pause behind.
_BEGIN = """
    INSERT INTO tenant_erasures (tenant, since, after_request) VALUES (?, epoch_now(), ?)
    ON CONFLICT (tenant) DO UPDATE SET since = tenant_erasures.since
"""
# Or a resume could lift a pause that was there already, before it can see the erasure.
_HOLD_PAUSE = "SELECT 1 FROM pauses WHERE tenant = ? AND channel = '' FOR UPDATE"
_PAUSE_AGAIN = """
    INSERT INTO pauses (tenant, channel, operator, since)
    SELECT tenant, '', 'its erasure', since FROM tenant_erasures WHERE TRUE ON CONFLICT DO NOTHING
"""
_REVOKE = "UPDATE api_keys SET revoked_at = epoch_now() WHERE tenant = ? AND revoked_at IS NULL"
_SIGN_OUT = "DELETE FROM sessions WHERE key_id IN (SELECT id FROM api_keys WHERE tenant = ?)"
_DISCONNECT = "DELETE FROM slack_workspaces WHERE tenant = ?"
# No index has requests by tenant, as every request would pay for it.
_NEXT_REQUESTS = f"""
    SELECT id, CASE WHEN tenant = ? THEN (SELECT count(*) FROM notices WHERE request_id = next.id)
               ELSE 0 END
    FROM (SELECT id, tenant FROM requests WHERE id > ? ORDER BY id LIMIT {_REQUESTS_A_LOOK}) AS next
    ORDER BY id
"""
_ADVANCE = "UPDATE tenant_erasures SET after_request = ? WHERE tenant = ? AND after_request < ?"
# By the process's clock, as ids are.
_NOTE_FINISH = """
    INSERT INTO last_times (name, at) VALUES (?, ?)
    ON CONFLICT (name) DO UPDATE SET at = excluded.at
"""
_STRAGGLERS = f"SELECT notice_id FROM deliveries WHERE tenant = ? LIMIT {_ROWS_A_BATCH}"
_PEOPLE = "FROM people WHERE key >= ? AND key < ?"
_HOLDINGS = f"""
    SELECT (SELECT count(*) FROM deliveries WHERE tenant = ?), (SELECT count(*) {_PEOPLE}),
           (SELECT count(*) FROM api_keys WHERE tenant = ? AND revoked_at IS NULL),
           (SELECT count(*) FROM slack_workspaces WHERE tenant = ?)
"""


class Holdings(NamedTuple):
    deliveries: int
    people: int
    keys: int
    connections: int


def holdings_of(tenant: str) -> Holdings:
    return Holdings._make(database.rows(_HOLDINGS, tenant, *_key_range(tenant), tenant, tenant)[0])


def begin(tenant: str, operator: str) -> None:
    """Once it returns, the tenant's keys open nothing, and none of its work can be claimed."""
    with database.transaction():
        database.execute(
            (_BEGIN, [tenant, _erased_up_to(tenant)]),
            *((sql, [tenant]) for sql in (_REVOKE, _SIGN_OUT, _DISCONNECT, _HOLD_PAUSE)),
            *person_tokens.ending_all_of(tenant),
        )
        pauses.add(tenant, "", operator)
    claims.wait_for_those_under_way()


def unfinished() -> list[str]:
    return [name for (name,) in database.rows("SELECT tenant FROM tenant_erasures ORDER BY since")]


def lift_other_pauses(tenant: str, channel: str) -> int:
    """As `pauses.remove`, but a tenant that is being erased stays paused."""
    with database.transaction():
        database.execute(("SELECT 1 FROM tenant_erasures ORDER BY tenant FOR UPDATE", ()))
        lifted = pauses.remove(tenant, channel)
        return lifted - int(database.execute((_PAUSE_AGAIN, ())).rowcount)


def carry_on(tenant: str, has_time: Callable[[], bool]) -> bool:
    """Returns whether the erasure is finished."""
    while has_time():
        if not take_a_step(tenant):
            return True
    return False


def take_a_step(tenant: str) -> bool:
    """Returns whether there may be more to do."""
    marker = database.rows("SELECT after_request FROM tenant_erasures WHERE tenant = ?", tenant)
    if not marker:
        return False
    if _erase_requests(tenant, marker[0][0]) or _erase_stragglers(tenant) or _erase_people(tenant):
        return True
    if _blank_events(tenant):
        return True
    _finish(tenant)
    return False


def _erase_requests(tenant: str, after: str) -> bool:
    found = database.rows(_NEXT_REQUESTS, tenant, after)
    if not found:
        return False
    requests, room = [], _ROWS_A_BATCH
    for id, notices in found:
        after, room = id, room - notices
        if notices:
            requests.append(id)
        if room <= 0:
            break
    if notice_ids := database.rows("SELECT id FROM notices WHERE request_id = ANY(?)", requests):
        erasure.erase_notices([id for (id,) in notice_ids])
    with database.transaction():
        database.execute((_ADVANCE, [after, tenant, after]))
    return True


def _erase_stragglers(tenant: str) -> bool:
    """A request can be committed after the walk has passed its id."""
    if found := database.rows(_STRAGGLERS, tenant):
        erasure.erase_notices({id for (id,) in found})
    return bool(found)


def _erase_people(tenant: str) -> bool:
    if found := database.rows(f"SELECT id {_PEOPLE} LIMIT {_ROWS_A_BATCH}", *_key_range(tenant)):
        erasure.erase_records(tenant, [id for (id,) in found])
    return bool(found)


def _blank_events(tenant: str) -> bool:
    marker = database.rows("SELECT after_event FROM tenant_erasures WHERE tenant = ?", tenant)
    last = upkeep.blank_some_of_tenant(tenant, marker[0][0]) if marker else None
    if last:
        with database.transaction():
            sql = "UPDATE tenant_erasures SET after_event = ? WHERE tenant = ?"
            database.execute((sql, [last, tenant]))
    return bool(last)


def _finish(tenant: str) -> None:
    own = [connection_name(channel, tenant) for channel, it in TRAITS.items() if it.is_tenants_own]
    with database.transaction():
        if database.execute(("DELETE FROM tenant_erasures WHERE tenant = ?", [tenant])).rowcount:
            database.execute(
                (_NOTE_FINISH, [_last_finish(tenant), time.time()]),
                (_DISCONNECT, [tenant]),
                *person_tokens.ending_all_of(tenant),
                ("DELETE FROM past_pauses WHERE tenant = ?", [tenant]),
                ("DELETE FROM daily_segments WHERE tenant = ?", [tenant]),
                ("DELETE FROM connections WHERE name = ANY(?)", [own]),
                ("DELETE FROM failing_destinations WHERE connection = ANY(?)", [own]),
                ("DELETE FROM opened_conversations WHERE connection = ANY(?)", [own]),
            )
            pauses.remove(tenant, "")


def _erased_up_to(tenant: str) -> str:
    """A repeat reads only the newer requests, so that it can answer that all is done."""
    finished_at = last_times.get(_last_finish(tenant))
    return first_id_at("req", finished_at - _LATE_SECONDS) if finished_at else ""


def _last_finish(tenant: str) -> str:
    return f"erased:{keyed_hashes.of('tenant', tenant)}"


def _key_range(tenant: str) -> tuple[str, str]:
    prefix = people.key_of(tenant, "")
    return prefix, prefix[:-1] + chr(ord(prefix[-1]) + 1)
