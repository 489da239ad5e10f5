"""The worker processes, as each last described itself."""

import json
from typing import NamedTuple

from storage.engine import database

HEARTBEAT_SECONDS = 5
LIVE_SECONDS = 3 * HEARTBEAT_SECONDS

_BEAT = """
    INSERT INTO workers (name, command, seen_at, setups, stalled) VALUES (?, ?, epoch_now(), ?, ?)
    ON CONFLICT (name) DO UPDATE SET command = excluded.command, seen_at = excluded.seen_at,
                                     setups = excluded.setups, stalled = excluded.stalled
"""


class Worker(NamedTuple):
    name: str
    command: str  # Equal for the processes that one `dramatiq actors` started.
    setups: dict[str, str]  # For each channel that it sends on, a digest of its config's table.
    stalled: list[str]  # Its loops that have stopped making progress.
    seen_at: float = 0


def beat(worker: Worker) -> None:
    values = [worker.name, worker.command, json.dumps(worker.setups), json.dumps(worker.stalled)]
    with database.transaction():
        database.execute((_BEAT, values))


def leave(name: str) -> None:
    """Also forgets workers that died long ago without a word."""
    with database.transaction():
        sql = "DELETE FROM workers WHERE name = ? OR seen_at < epoch_now() - 86400"
        database.execute((sql, [name]))


def live() -> list[Worker]:
    # One that died before the clock was put back was last seen in the future.
    return _select("abs(epoch_now() - seen_at) < ?", LIVE_SECONDS)


def every() -> list[Worker]:
    """With those that seem dead, as all do after an outage or a step of the clock."""
    return _select("TRUE")


def forget_setups(silent: Worker) -> None:
    """Nothing is left to it from now on, unless it beats again."""
    with database.transaction():
        sql = "UPDATE workers SET setups = '{}' WHERE name = ? AND seen_at = ?"
        database.execute((sql, [silent.name, silent.seen_at]))


def _select(condition: str, *values: object) -> list[Worker]:
    sql = f"SELECT name, command, setups, stalled, seen_at FROM workers WHERE {condition}"
    return [
        Worker(name, command, json.loads(setups), json.loads(stalled), seen_at)
        for name, command, setups, stalled, seen_at in sorted(database.rows(sql, *values))
    ]
