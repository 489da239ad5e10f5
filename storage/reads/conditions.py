"""Conditions on a row of `deliveries`, which a count and its list share. None uses an index."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from notices import late_word
from notices.delivery import EXHAUSTED
from notices.terms import Priority
from storage import last_times


class Sql(NamedTuple):
    text: str
    values: Sequence[Any] = ()


UNRETRIED = "(SELECT 1 FROM deliveries AS retry WHERE retry.retry_of = deliveries.id) IS NULL"
TYPE = """(SELECT type FROM requests WHERE requests.id = (
    SELECT request_id FROM notices AS own WHERE own.id = deliveries.notice_id))"""
FAILED_AT = """COALESCE(
    (SELECT min(at) FROM events WHERE delivery_id = deliveries.id AND kind = 'failed'),
    deliveries.updated_at)"""

_RETRY_IS_OPEN = """
    (deliveries.expires_at IS NULL OR deliveries.expires_at > (SELECT epoch_now()))
    AND COALESCE(deliveries.terms, '') NOT LIKE ?
    AND (SELECT closed_at FROM notices AS own WHERE own.id = deliveries.notice_id) IS NULL
    AND (SELECT withdrawn_at FROM batches
         WHERE batches.name = deliveries.batch AND batches.tenant = deliveries.tenant) IS NULL
    AND (SELECT 1 FROM deliveries AS earlier WHERE earlier.notice_id = deliveries.notice_id
         AND earlier.channel || '' = deliveries.channel
         AND (earlier.reason LIKE ? OR earlier.reason LIKE ?) LIMIT 1) IS NULL
"""


def one_of(expression: str, values: Sequence[str]) -> Sql:
    return Sql(f"{expression} = ANY(?)", [list(values)]) if values else Sql("TRUE")


def all_of(tests: Sequence[Sql]) -> Sql:
    text = " AND ".join(test.text for test in tests) or "TRUE"
    return Sql(text, [value for test in tests for value in test.values])


def has_priority(priorities: Sequence[str]) -> Sql:
    """Stored terms are JSON, which names the priority unless it is normal."""
    text = """CASE WHEN deliveries.terms LIKE ? THEN 'urgent'
                   WHEN deliveries.terms LIKE ? THEN 'bulk' ELSE 'normal' END = ANY(?)"""
    patterns = [f'%"priority":"{one}"%' for one in (Priority.URGENT, Priority.BULK)]
    return Sql(text, [*patterns, list(priorities)])


def retry_is_open() -> Sql:
    """It is not expired, sensitive, withdrawn or superseded, nor known to have gone after all."""
    went_out = [f"%{ending}" for ending in late_word.WENT_OUT_ENDINGS]
    return Sql(_RETRY_IS_OPEN, ['%"is_sensitive":true%', *went_out])


def awaits_retry() -> Sql:
    """It ran out of attempts, can be retried, and has been neither retried nor cleared."""
    cleared_at = last_times.get(last_times.EXHAUSTED_CLEARED) or 0.0
    # `updated_at` only spares the look at the events: anything that happens later moves it too.
    text = f"""deliveries.reason || '' = ? AND deliveries.updated_at > ? AND {UNRETRIED}
               AND {FAILED_AT} > ?"""
    return all_of([Sql(text, [EXHAUSTED, cleared_at, cleared_at]), retry_is_open()])
