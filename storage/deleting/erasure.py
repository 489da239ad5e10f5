"""Erases a person, and the notices of anyone. Each step is a short transaction of its own.

One that is cut short leaves whole notices, and can simply be run again.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from notices import lifecycle
from notices.channel import TRAITS, connection_name
from notices.delivery import EXHAUSTED, Delivery
from notices.flow import lane_of
from notices.late_word import first_reason
from notices.people import Person
from notices.status import Status
from storage import claims, digest_windows, last_times, people, words
from storage.access import person_tokens
from storage.change import Change
from storage.deleting import request_keys
from storage.engine import database
from storage.feed import upkeep
from storage.queue import connections, destinations, work

ERASED = "erased"

_NOTICES_A_BATCH = 100
_OF_PERSON = "FROM notices WHERE name = ? AND kind = 'person' AND tenant || '' = ?"
_IS_OPEN = "status IN ('routed', 'delivering')"
_NEXT_NOTICES = f"SELECT id {_OF_PERSON} AND {{}} AND id > ? ORDER BY id LIMIT {_NOTICES_A_BATCH}"
_FORGET_CONVERSATIONS = """
    DELETE FROM opened_conversations WHERE address = ANY(?) AND connection || '' = ?
"""
# A lane whose item is still out belongs to someone else who has the same address.
_DELETE_IDLE_LANES = """
    DELETE FROM busy_lanes WHERE lane = ANY(ARRAY(
        SELECT lane FROM busy_lanes WHERE lane = ANY(?) AND free_at IS NOT NULL
        FOR UPDATE SKIP LOCKED)) AND free_at IS NOT NULL
"""


class Holdings(NamedTuple):
    """What is stored of a person, or was until it was erased."""

    has_record: bool
    notices: int


def holdings_of(tenant: str, id: str) -> Holdings:
    [(notices,)] = database.rows(f"SELECT count(*) {_OF_PERSON}", id, tenant)
    return Holdings(people.get(tenant, id) is not None, notices)


def erase_person(tenant: str, id: str) -> Holdings:
    """Once it returns, nothing that was stored for them can be claimed."""
    person_tokens.end_those_of(tenant, id)
    # The record goes last, as its mutes must hold for as long as a send could start.
    notices = sum(map(erase_notices, _notices_of(tenant, id, _IS_OPEN)))
    notices += sum(map(erase_notices, _notices_of(tenant, id)))
    had_record = erase_records(tenant, [id]) > 0
    claims.wait_for_those_under_way()
    if had_record:  # A request that came in meanwhile has copied addresses from it.
        notices += sum(map(erase_notices, _notices_of(tenant, id)))
    upkeep.blank_person(tenant, id)
    return Holdings(had_record, notices)


def erase_notices(ids: Collection[str]) -> int:
    """With all that is stored for them alone. Returns how many there still were."""
    with database.transaction():
        change = Change()
        change.lock(list(ids))
        deliveries = list(change.deliveries.values())
        requests = {notice.request_id for notice in change.notices.values()}
        sensitive = {change.notice_of(d).request_id for d in deliveries if d.terms.is_sensitive}
        addresses = {key for delivery in deliveries for key in _addresses_of(change, delivery)}

        _forget_destinations(addresses)
        database.execute(*words.locking(requests))
        _take_out_of_line(change, deliveries)
        database.execute(
            (_DELETE_IDLE_LANES, [[lane_of(*key) for key in addresses]]),
            ("DELETE FROM kept_back WHERE delivery_id = ANY(?)", [list(change.deliveries)]),
            ("DELETE FROM notices WHERE id = ANY(?)", [list(change.notices)]),
            *words.deleting_unused(requests),
            digest_windows.deleting_unused_data(requests),
            *words.wiping(sensitive),  # A call in flight may have been the last to need them.
        )
        request_keys.forget_those_without_recipients(requests)
        if EXHAUSTED in map(first_reason, deliveries):
            last_times.set_now(last_times.STALE_DEAD_LETTERS)
    return len(change.notices)


def erase_records(tenant: str, ids: Collection[str]) -> int:
    """Returns how many there still were."""
    with database.transaction():
        people.lock(tenant)
        stored = people.read([(tenant, id) for id in ids]).values()
        addresses = {key for person in stored for key in _stored_addresses(tenant, person)}
        _forget_destinations(addresses)
        database.execute(
            (_DELETE_IDLE_LANES, [[lane_of(*key) for key in addresses]]),
            ("DELETE FROM people WHERE key = ANY(?)", [[people.key_of(tenant, id) for id in ids]]),
        )
    return len(stored)


def _notices_of(tenant: str, id: str, condition: str = "TRUE") -> Iterator[list[str]]:
    after = ""
    while True:
        with database.transaction():
            read = (_NEXT_NOTICES.format(condition), [id, tenant, after])
            found = database.execute(*database.walking_indexes(), read).fetchall()
        if not found:
            return
        yield [notice_id for (notice_id,) in found]
        [after] = found[-1]


def _take_out_of_line(change: Change, deliveries: list[Delivery]) -> None:
    """A call in flight will find nothing to settle, so its lane is given back here."""
    for delivery in change.among(change.deliveries, Status.QUEUED):
        change.save(lifecycle.moved(delivery, Status.CANCELLED, ERASED))
    others = [one for one in deliveries if one.ticket and one.status is not Status.QUEUED]
    change.expect_deletion(change.notices)
    change.write(*work.voiding(others, change.now))


def _addresses_of(change: Change, delivery: Delivery) -> set[destinations.Key]:
    """A room that tenants share is not theirs to erase, and keeps its pace."""
    recipient = change.notice_of(delivery).recipient
    if recipient.kind != "person" and not TRAITS[delivery.channel].is_tenants_own:
        return set()
    known = (delivery.address, recipient.address_on(delivery.channel))
    return {(delivery.connection, address) for address in known if address}


def _stored_addresses(tenant: str, person: Person) -> set[destinations.Key]:
    return {
        (connection_name(channel, tenant), address)
        for channel, traits in TRAITS.items()
        if traits.address and (address := getattr(person, traits.address))
    }


def _forget_destinations(addresses: set[destinations.Key]) -> None:
    with connections.changing({name for name, _ in destinations.read(addresses)}) as locked:
        destinations.replace(destinations.read({a for a in addresses if a[0] in locked}), {})
    for name in sorted({name for name, _ in addresses}):
        on_it = [address for connection, address in addresses if connection == name]
        database.execute((_FORGET_CONVERSATIONS, [on_it, name]))
