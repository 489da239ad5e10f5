"""Deletes old requests that are finished."""

from notices.delivery import EXHAUSTED
from notices.late_word import first_reason
from storage import last_times
from storage.change import changing_notices
from storage.engine import database

_REQUESTS_A_BATCH = 100
_NOTICES_A_BATCH = 1000
_UNFINISHED = """
    SELECT 1 FROM notices JOIN deliveries ON notice_id = notices.id
    WHERE request_id = requests.id AND (
        deliveries.status || '' IN ('queued', 'sending', 'ambiguous')
        OR revisit_at IS NOT NULL OR deliveries.due_at > ? OR updated_at > ?)
    LIMIT 1
"""
_OLD_AND_FINISHED = f"created_at <= ? AND ({_UNFINISHED}) IS NULL"
_OLDEST = f"""
    SELECT id, (SELECT count(*) FROM notices WHERE request_id = requests.id)
    FROM requests WHERE {_OLD_AND_FINISHED} ORDER BY created_at LIMIT {_REQUESTS_A_BATCH}
"""


def purge_batch(cutoff: float) -> int:
    """One transaction, so a purge that is killed leaves whole requests. Returns how many went."""
    ids = _oldest(cutoff)
    if not ids:
        return 0
    notices = database.rows("SELECT id FROM notices WHERE request_id = ANY(?)", ids)
    # Looks again under the notices' locks: an operator may be retrying one of them now.
    still = f"SELECT id FROM requests WHERE id = ANY(?) AND {_OLD_AND_FINISHED} FOR UPDATE"
    with database.transaction():
        with changing_notices([id for (id,) in notices]) as change:
            purged = {id for (id,) in database.rows(still, ids, cutoff, cutoff, cutoff)}
            change.expect_deletion(
                [n.id for n in change.notices.values() if n.request_id in purged]
            )
            change.tally.add("repairs", "purged", amount=len(purged))
            if EXHAUSTED in map(first_reason, change.deliveries.values()):
                last_times.set_now(last_times.STALE_DEAD_LETTERS)
        database.execute(("DELETE FROM requests WHERE id = ANY(?)", [list(purged)]))
    return len(purged)


def _oldest(cutoff: float) -> list[str]:
    """Few enough for a short transaction, though each may have a thousand recipients."""
    ids: list[str] = []
    room = _NOTICES_A_BATCH
    for id, notices in database.rows(_OLDEST, cutoff, cutoff, cutoff):
        room -= notices
        if ids and room < 0:
            break
        ids.append(id)
    return ids
