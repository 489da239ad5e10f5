"""The shared state of each connection: its rate limit, its pace and its hold."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from notices import happening
from notices.flow import Connection
from storage.engine import database
from storage.engine.sql import inserting
from storage.engine.statement import Prepared
from storage.feed import arrivals
from storage.models import Connections
from storage.queue import destinations
from storage.upserts import replacing

_SELECT = f"SELECT {', '.join(Connection._fields)} FROM connections"
_READ = Prepared(f"{_SELECT} WHERE name = ANY(?)")
# The time is read once the locks are held, so that it is never earlier than their last holder's.
_LOCK = Prepared(f"""
    SELECT epoch_now(), locked.* FROM ({_READ} ORDER BY name FOR UPDATE) AS locked
""")
_ADD_MISSING = inserting(Connections, ["name"], "ON CONFLICT (name) DO NOTHING")
_STORE = replacing(Connections, Connection._fields)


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
        rows = database.execute(*adding, (_LOCK, [ordered])).fetchall()
        were, now = _by_name([row[1:] for row in rows]), rows[-1][0]
        current = {name: _as_of(now, connection) for name, connection in were.items()}
        yield current
        changed = [c._replace(updated_at=now) for name, c in current.items() if c != were[name]]
        if changed:
            stored = [(*connection[:-1], json.dumps(connection.starts)) for connection in changed]
            database.execute(*_STORE(stored))
        turned = [one for one in changed if one.held != were[one.name].held]
        arrivals.add([happening.of_connection(one, now) for one in turned])
        if any(_lets_more_through(were[connection.name], connection) for connection in changed):
            database.wake_dispatchers()


def _as_of(now: float, connection: Connection) -> Connection:
    if connection.updated_at > now:
        destinations.shift(connection.name, now - connection.updated_at)
    return connection.as_of(now)


def _lets_more_through(was: Connection, connection: Connection) -> bool:
    is_open = bool(connection.probe) or not connection.held
    return (was.held and is_open) or connection.resume_at < was.resume_at


def bring_back_from_the_future() -> None:
    ahead = database.rows("SELECT name FROM connections WHERE updated_at > epoch_now()")
    with changing([name for (name,) in ahead]):
        pass


def held_or_waiting() -> list[Connection]:
    sql = f"{_SELECT} WHERE held_since IS NOT NULL OR resume_at > epoch_now() ORDER BY name"
    return list(_by_name(database.rows(sql)).values())


def _by_name(rows: Sequence[tuple[Any, ...]]) -> dict[str, Connection]:
    return {
        row[0]: Connection._make([*row[:-1], tuple(map(tuple, json.loads(row[-1])))])
        for row in rows
    }
