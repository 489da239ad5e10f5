"""Lets a request's key outlast its erasure as a keyed hash, so that a repeat sends nothing."""

import json
from collections.abc import Collection

from storage import keyed_hashes
from storage.engine import database
from storage.engine.sql import OverRows
from storage.models import Requests

_WITHOUT_RECIPIENTS = """
    SELECT id, tenant, key, batch FROM requests WHERE id = ANY(?)
    AND (SELECT 1 FROM notices WHERE request_id = requests.id LIMIT 1) IS NULL
"""
_KEEP_ONLY_THE_DIGEST = OverRows(
    Requests,
    ("id", "key_digest"),
    """
    UPDATE requests SET key_digest = new.key_digest, key = NULL, topic = NULL, fingerprint = NULL
    FROM ({rows}) AS new WHERE requests.id {keys} AND requests.id = new.id
    """,
)


def digest_of(tenant: str, key: str) -> str:
    return keyed_hashes.of("request key", json.dumps([tenant, key]))


def forget_those_without_recipients(request_ids: Collection[str]) -> None:
    """Call it with these requests locked, in the transaction that deleted notices of theirs."""
    found = database.rows(_WITHOUT_RECIPIENTS, list(request_ids))
    # A batch knows its members for as long as it has a request.
    kept = [
        (id, key and digest_of(tenant, key)) for id, tenant, key, batch in found if key or batch
    ]
    needless = [id for id, _, key, batch in found if not key and not batch]
    database.execute(
        *_KEEP_ONLY_THE_DIGEST(kept), ("DELETE FROM requests WHERE id = ANY(?)", [needless])
    )
