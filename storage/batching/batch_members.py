"""Who is in a batch. Each gets one notice, unless all its deliveries were skipped.

What these read holds only under the batch's lock.
"""

from collections.abc import Collection

from notices.request import Recipient
from storage import keyed_hashes
from storage.batching.batches import Batch
from storage.engine import database
from storage.engine.statement import Prepared, Statement
from storage.models import BatchMembers
from storage.upserts import replacing

# One whose notice was erased or purged stays in.
_STANDING = Prepared("""
    SELECT recipient FROM batch_members AS member WHERE batch_id = ? AND recipient = ANY(?) AND (
        (SELECT 1 FROM deliveries WHERE notice_id = member.notice_id AND status || '' <> 'skipped'
         LIMIT 1) IS NOT NULL
        OR (SELECT 1 FROM notices WHERE id = member.notice_id) IS NULL)
""")
_STORE = replacing(BatchMembers, ("batch_id", "recipient", "notice_id"))
_LATEST_NOTICE = "SELECT notice_id FROM batch_members WHERE batch_id = ? AND recipient = ?"


def hash_of(batch: Batch, recipient: Recipient) -> str:
    return keyed_hashes.of("batch member", f"{batch.id} {recipient.kind} {recipient.name}")


def among(batch: Batch, hashes: Collection[str]) -> set[str]:
    return {found for (found,) in database.rows(_STANDING, batch.id, list(hashes))}


def people_among(batch: Batch, ids: Collection[str]) -> set[str]:
    by_hash = {hash_of(batch, Recipient("person", id)): id for id in ids}
    return {by_hash[found] for found in among(batch, by_hash)}


def storing(notice_ids: dict[tuple[str, str], str]) -> list[Statement]:
    """By each batch's id and recipient's hash."""
    return _STORE([(*key, id) for key, id in sorted(notice_ids.items())])


def latest_notice(batch: Batch, recipient: Recipient) -> str | None:
    found = database.rows(_LATEST_NOTICE, batch.id, hash_of(batch, recipient))
    return found[0][0] if found else None
