"""When things last happened, shared by every process."""

from storage.engine import database
from storage.engine.statement import Statement

SWEEP = "sweep"
HQ_FAILURE = "hq_failure"
EXHAUSTED_CLEARED = "exhausted_cleared"
STALE_DEAD_LETTERS = "stale_dead_letters"
SENDER_FAULT = "sender_fault:"  # Followed by the channel, a colon and the provider's code.

_SET = """
    INSERT INTO last_times (name, at) VALUES (?, epoch_now())
    ON CONFLICT (name) DO UPDATE SET at = excluded.at
"""


def setting(name: str) -> Statement:
    return _SET, [name]


def set_now(name: str) -> None:
    with database.transaction():
        database.execute(setting(name))


def set_to(name: str, moment: float) -> None:
    with database.transaction():
        database.execute((_SET.replace("epoch_now()", "?"), [name, moment]))


def set_if_older(name: str, seconds: float) -> bool:
    with database.transaction():
        sql = f"{_SET} WHERE last_times.at <= excluded.at - ? RETURNING name"
        return bool(database.rows(sql, name, seconds))


def get(name: str) -> float | None:
    found = database.rows("SELECT at FROM last_times WHERE name = ?", name)
    return found[0][0] if found else None


def clear_if_older(name: str, seconds: float) -> None:
    with database.transaction():
        sql = "DELETE FROM last_times WHERE name = ? AND at <= epoch_now() - ?"
        database.execute((sql, [name, seconds]))


def starting_with(prefix: str) -> dict[str, float]:
    """Keyed by the rest of each name."""
    sql = "SELECT name, at FROM last_times WHERE name > ? AND name < ?"
    found = database.rows(sql, prefix, f"{prefix}~")
    return {name.removeprefix(prefix): at for name, at in found}


def bring_back_from_the_future() -> None:
    ahead = "SELECT name FROM last_times WHERE at > epoch_now() FOR UPDATE SKIP LOCKED"
    with database.transaction():
        database.execute(
            (f"UPDATE last_times SET at = epoch_now() WHERE name = ANY(ARRAY({ahead}))", ())
        )
