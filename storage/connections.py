"""The shared state of each connection: its rate limit, its pace and its hold."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from notices.flow import Connection
from storage import database
from storage.models import Connections
from storage.sql import inserting
from storage.statement import Prepared

_SELECT = f"SELECT {', '.join(Connection._fields)} FROM connections"
_READ = Prepared(f"{_SELECT} WHERE name = ANY(?)")
_LOCK = Prepared(f"{_READ} ORDER BY name FOR UPDATE")
_ADD_MISSING = inserting(Connections, ["name"], "ON CONFLICT (name) DO NOTHING")
_STORE = inserting(
    Connections,
    Connection._fields,
    "ON CONFLICT (name) DO UPDATE SET "
    + ", ".join(f"{field} = excluded.{field}" for field in Connection._fields[1:]),
)
_LIFT_IF_CREDENTIALS_ARE_NEW = """
    INSERT INTO connections (name, credentials) VALUES (?, ?) ON CONFLICT (name) DO UPDATE
    SET credentials = excluded.credentials,
        unknowns = 0, held_since = NULL, held_code = NULL, probe = NULL
    WHERE COALESCE(connections.credentials, '') <> excluded.credentials
"""


def read(names: Collection[str]) -> dict[str, Connection]:
    found = {name: Connection(name) for name in names}
    if found:
        found |= _by_name(database.rows(_READ, list(found)))
    return found


@contextmanager
def changing(names: Collection[str]) -> Iterator[dict[str, Connection]]:
    """Stores what the block replaces. These locks come after those on notices."""
    ordered = sorted(set(names))
    if not ordered:
        yield {}
        return
    with database.transaction():
        adding = _ADD_MISSING([(name,) for name in ordered])
        were = _by_name(database.execute(*adding, (_LOCK, [ordered])).fetchall())
        current = dict(were)
        yield current
        changed = [c for name, c in current.items() if c != were[name]]
        if changed:
            rows = [(*connection[:-1], json.dumps(connection.starts)) for connection in changed]
            database.execute(*_STORE(rows))
        if any(were[c.name].held and (c.probe or not c.held) for c in changed):
            database.wake_dispatchers()


def held_or_waiting() -> list[Connection]:
    sql = f"{_SELECT} WHERE held_since IS NOT NULL OR resume_at > epoch_now() ORDER BY name"
    return list(_by_name(database.rows(sql)).values())


def note_credentials(name: str, digest: str) -> None:
    """New credentials lift a hold."""
    with database.transaction():
        database.execute((_LIFT_IF_CREDENTIALS_ARE_NEW, [name, digest]))
        database.wake_dispatchers()


def _by_name(rows: Sequence[tuple[Any, ...]]) -> dict[str, Connection]:
    return {
        row[0]: Connection._make([*row[:-1], tuple(map(tuple, json.loads(row[-1])))])
        for row in rows
    }
