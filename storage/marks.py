"""When things last happened, shared by every process."""

from storage import database
from storage.statement import Statement

SWEEP = "sweep"
HQ_FAILURE = "hq_failure"
STALE_DEAD_LETTERS = "stale_dead_letters"
HEARTBEAT_SECONDS = 5

_WORKER = "worker:"
_WORKERS = "name > 'worker:' AND name < 'worker;'"
_SET = """
    INSERT INTO marks (name, at) VALUES (?, epoch_now())
    ON CONFLICT (name) DO UPDATE SET at = excluded.at
"""


def setting(name: str) -> Statement:
    return _SET, [name]


def set_now(name: str) -> None:
    with database.transaction():
        database.execute(setting(name))


def set_if_older(name: str, seconds: float) -> bool:
    with database.transaction():
        sql = f"{_SET} WHERE marks.at <= excluded.at - ? RETURNING name"
        return bool(database.rows(sql, name, seconds))


def get(name: str) -> float | None:
    found = database.rows("SELECT at FROM marks WHERE name = ?", name)
    return found[0][0] if found else None


def clear_if_older(name: str, seconds: float) -> None:
    with database.transaction():
        sql = "DELETE FROM marks WHERE name = ? AND at <= epoch_now() - ?"
        database.execute((sql, [name, seconds]))


def worker_is_alive(worker: str) -> None:
    set_now(_WORKER + worker)


def worker_has_left(worker: str) -> None:
    """Also forgets workers that died long ago without a word."""
    with database.transaction():
        sql = f"DELETE FROM marks WHERE {_WORKERS} AND (name = ? OR at < epoch_now() - 86400)"
        database.execute((sql, [_WORKER + worker]))


def live_workers() -> dict[str, float]:
    sql = f"SELECT name, at FROM marks WHERE {_WORKERS} AND at > epoch_now() - ? ORDER BY name"
    found = database.rows(sql, 3 * HEARTBEAT_SECONDS)
    return {name.removeprefix(_WORKER): at for name, at in found}
