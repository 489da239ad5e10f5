"""Events that a webhook's endpoint has not accepted. Only the holder of its lease writes them."""

from collections.abc import Collection
from typing import NamedTuple

from storage.engine import database
from storage.engine.sql import inserting
from storage.engine.statement import Prepared, Statement
from storage.models import WebhookRetries


class Retry(NamedTuple):
    position: int
    attempts: int
    first_failed_at: float
    due_at: float
    code: str  # Of the latest failure.


_SOONEST = Prepared(f"""
    SELECT {", ".join(Retry._fields)} FROM webhook_retries
    WHERE webhook = ? AND due_at <= epoch_now() + ? ORDER BY due_at LIMIT ?
""")
_STORE = inserting(
    WebhookRetries,
    ("webhook", *Retry._fields),
    """
    ON CONFLICT (webhook, position) DO UPDATE
    SET attempts = excluded.attempts, due_at = excluded.due_at, code = excluded.code
    """,
)
_DELETE = Prepared("DELETE FROM webhook_retries WHERE webhook = ? AND position = ANY(?)")
_RECOVER = Prepared("""
    UPDATE webhook_retries SET awaits_recovery = FALSE,
        due_at = CASE WHEN attempts >= ? THEN epoch_now() ELSE due_at END
    WHERE webhook = ? AND awaits_recovery
""")
_AWAIT_RECOVERY = Prepared("""
    UPDATE webhook_retries SET awaits_recovery = TRUE WHERE webhook = ? AND position = ANY(?)
""")
_BRING_BACK = Prepared("""
    UPDATE webhook_retries SET due_at = epoch_now() WHERE webhook = ? AND due_at > ?
""")


def due(webhook: str, limit: int, within_seconds: float = 0) -> list[Retry]:
    return list(map(Retry._make, database.rows(_SOONEST, webhook, within_seconds, limit)))


def storing(webhook: str, retries: Collection[Retry]) -> list[Statement]:
    return _STORE([(webhook, *retry) for retry in retries])


def deleting(webhook: str, positions: list[int]) -> list[Statement]:
    return [(_DELETE, [webhook, positions])] if positions else []


def awaiting_recovery(webhook: str, positions: list[int]) -> list[Statement]:
    """They failed while the endpoint was down, which says nothing against them."""
    return [(_AWAIT_RECOVERY, [webhook, positions])] if positions else []


def recovering(webhook: str, was_down: bool) -> Statement:
    """The endpoint has accepted an event, so what has failed since the last one need not wait.

    An event is hurried once for each outage, and not for one failure at an endpoint that was up.
    """
    return _RECOVER, [1 if was_down else 2, webhook]


def bringing_back(webhook: str, latest: float) -> Statement:
    """Only a clock that was put back leaves one due later than that."""
    return _BRING_BACK, [webhook, latest]
