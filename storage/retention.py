"""Deletes old requests that are finished."""

from storage import database, marks
from storage.change import changing_notices
from storage.sql import placeholders

_BATCH = 100
_UNFINISHED = """
    SELECT 1 FROM notices JOIN deliveries ON notice_id = notices.id
    WHERE request_id = requests.id AND (
        deliveries.status || '' IN ('queued', 'sending', 'ambiguous')
        OR check_at IS NOT NULL OR deliveries.due_at > ? OR updated_at > ?)
    LIMIT 1
"""
_OLD_AND_FINISHED = f"created_at <= ? AND ({_UNFINISHED}) IS NULL"


def purge_batch(cutoff: float) -> int:
    """One transaction, so a purge that is killed leaves whole requests. Returns how many went."""
    oldest = f"SELECT id FROM requests WHERE {_OLD_AND_FINISHED} ORDER BY created_at LIMIT {_BATCH}"
    ids = [id for (id,) in database.rows(oldest, cutoff, cutoff, cutoff)]
    if not ids:
        return 0
    of_these = f"IN ({placeholders(ids)})"
    notices = database.rows(f"SELECT id FROM notices WHERE request_id {of_these}", *ids)
    # Looks again under the notices' locks: an operator may be retrying one of them now.
    delete = f"DELETE FROM requests WHERE id {of_these} AND {_OLD_AND_FINISHED}"
    with changing_notices([id for (id,) in notices]):
        deleted = database.execute((delete, [*ids, cutoff, cutoff, cutoff])).rowcount
    marks.set_now(marks.STALE_DEAD_LETTERS)
    return int(deleted)
