"""Batches: their records, their withdrawal and their end.

A batch's lock comes before those on topics and notices. Withdrawing one changes only its record.
Each of its notices is then withdrawn by the first change that locks it.
"""

import zlib
from collections.abc import Callable, Collection
from typing import NamedTuple

from notices.ids import new_id
from storage import claims, inbox_signs, lock_spaces
from storage.change import changing_notices
from storage.engine import database
from storage.engine.chunks import chunks
from storage.engine.statement import Statement

Key = tuple[str, str]  # A tenant, and the name of its batch.

_BATCH_LOCKS = 256  # Batches share locks: PostgreSQL's table of them is small.
_NOTICES_A_STEP = 250
_MEMBERS_A_STEP = 5000


class Batch(NamedTuple):
    id: str
    tenant: str
    name: str
    type: str
    created_at: float
    withdrawn_at: float | None = None
    withdrawn_by: str | None = None


_SELECT = f"SELECT {', '.join(Batch._fields)} FROM batches"
_INSERT = "INSERT INTO batches (id, tenant, name, type, created_at) VALUES (?, ?, ?, ?, ?)"
_WITHDRAW = """
    UPDATE batches SET withdrawn_at = epoch_now(), withdrawn_by = ?, withdrawn_through = ''
    WHERE name = ? AND tenant = ? AND withdrawn_at IS NULL
"""
_NEXT_REQUESTS = """
    SELECT id FROM requests WHERE batch = ? AND tenant = ? AND id > ? ORDER BY id LIMIT 20
"""
_NOT_YET_WITHDRAWN = "SELECT id FROM notices WHERE request_id = ANY(?) AND withdrawn_at IS NULL"
_HAS_NO_REQUEST = """
    (SELECT 1 FROM requests WHERE batch = batches.name AND tenant = batches.tenant LIMIT 1) IS NULL
"""
_DELETE_SOME_MEMBERS = f"""
    DELETE FROM batch_members WHERE batch_id = ? AND recipient = ANY(ARRAY(
        SELECT recipient FROM batch_members WHERE batch_id = ? LIMIT {_MEMBERS_A_STEP}))
"""


def locking(keys: Collection[Key]) -> list[Statement]:
    numbers = [zlib.crc32("/".join(key).encode()) % _BATCH_LOCKS for key in keys]
    return database.exclusive(lock_spaces.BATCHES, numbers)


def read(keys: Collection[Key]) -> dict[Key, Batch]:
    rows = database.rows(f"{_SELECT} WHERE name = ANY(?)", [n for _, n in keys]) if keys else []
    return {key: one for one in map(Batch._make, rows) if (key := (one.tenant, one.name)) in keys}


def get(tenant: str, name: str) -> Batch | None:
    found = database.rows(f"{_SELECT} WHERE name = ? AND tenant = ?", name, tenant)
    return Batch._make(found[0]) if found else None


def latest(tenant: str | None, limit: int, before: str | None = None) -> list[Batch]:
    """Newest first. None stands for all tenants. `before` is the last id of the page before."""
    sql = f"""
        {_SELECT} WHERE name IS NOT NULL AND tenant = COALESCE(?, tenant) AND id < ?
        ORDER BY id DESC LIMIT ?
    """
    return list(map(Batch._make, database.rows(sql, tenant, before or "~", limit)))


def add(tenant: str, name: str, type: str, now: float) -> Batch:
    """Call it under the batch's lock."""
    batch = Batch(new_id("bat"), tenant, name, type, now)
    database.execute((_INSERT, [batch.id, tenant, name, type, now]))
    return batch


def withdraw(tenant: str, name: str, operator: str | None) -> None:
    """Once it returns, nothing of the batch can be claimed."""
    with database.transaction():
        database.execute(*locking([(tenant, name)]), (_WITHDRAW, [operator or "", name, tenant]))
        database.execute(*inbox_signs.adding([inbox_signs.of_tenant(tenant)]))
    claims.wait_for_those_under_way()


def being_withdrawn() -> list[Key]:
    found = database.rows("SELECT tenant, name FROM batches WHERE withdrawn_through IS NOT NULL")
    return [(tenant, name) for tenant, name in found if name]


def withdraw_notices(tenant: str, name: str, has_time: Callable[[], bool]) -> int:
    """Goes through a withdrawn batch's notices, so that they say so. Returns how many it did."""
    of_batch = "name = ? AND tenant = ? AND withdrawn_through IS NOT NULL"
    done = 0
    while has_time():
        marker = database.rows(
            f"SELECT withdrawn_through FROM batches WHERE {of_batch}", name, tenant
        )
        if not marker:
            break
        requests = [id for (id,) in database.rows(_NEXT_REQUESTS, name, tenant, marker[0][0])]
        ids = [id for (id,) in database.rows(_NOT_YET_WITHDRAWN, requests)]
        for some in chunks(ids, _NOTICES_A_STEP):
            if not has_time():
                return done
            with changing_notices(some):
                done += len(some)
        advance = f"UPDATE batches SET withdrawn_through = ? WHERE {of_batch}"
        with database.transaction():
            database.execute((advance, [requests[-1] if requests else None, name, tenant]))
    return done


def forget_finished(has_time: Callable[[], bool]) -> None:
    """Deletes those whose last request is gone. Each name is free before its members go."""
    emptied = f"SELECT tenant, name FROM batches WHERE name IS NOT NULL AND {_HAS_NO_REQUEST}"
    free = f"UPDATE batches SET name = NULL WHERE name = ? AND tenant = ? AND {_HAS_NO_REQUEST}"
    uncount = "DELETE FROM batch_counts WHERE batch = ? AND tenant = ?"
    for tenant, name in database.rows(emptied):
        with database.transaction():
            if database.execute(*locking([(tenant, name)]), (free, [name, tenant])).rowcount:
                database.execute((uncount, [name, tenant]))
    for (id,) in database.rows("SELECT id FROM batches WHERE name IS NULL"):
        while has_time():
            with database.transaction():
                if not database.execute((_DELETE_SOME_MEMBERS, [id, id])).rowcount:
                    database.execute(("DELETE FROM batches WHERE id = ?", [id]))
                    break
