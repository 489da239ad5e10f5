"""Providers' requests that an operator confirm a subscription to their reports."""

from typing import NamedTuple

from storage.engine import database

_VALID_SECONDS = 2 * 24 * 3600  # As long as SNS honours one.
_ASK = """
    INSERT INTO hook_confirmations (channel, url, asked_at) VALUES (?, ?, epoch_now())
    ON CONFLICT (channel) DO UPDATE SET url = excluded.url, asked_at = excluded.asked_at
"""
_WAITING = """
    SELECT channel, url, asked_at FROM hook_confirmations
    WHERE asked_at > epoch_now() - ? ORDER BY channel
"""


class Confirmation(NamedTuple):
    channel: str
    url: str  # It holds a token, so it is for operators alone, and never logged.
    asked_at: float


def ask(channel: str, url: str) -> None:
    with database.transaction():
        database.execute((_ASK, [channel, url]))


def waiting() -> list[Confirmation]:
    return list(map(Confirmation._make, database.rows(_WAITING, _VALID_SECONDS)))


def clear(channel: str) -> None:
    """Called for every event, so it writes only if there is something to clear."""
    if database.rows("SELECT 1 FROM hook_confirmations WHERE channel = ?", channel):
        with database.transaction():
            database.execute(("DELETE FROM hook_confirmations WHERE channel = ?", [channel]))
