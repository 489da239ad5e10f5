"""API keys. Only their digests are stored; a key is random enough to need no slow hash."""

import hashlib
import secrets
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from notices.ids import new_id
from notices.scope import Scope
from storage import inbox_signs
from storage.engine import database
from storage.engine.statement import Prepared

PREFIX = "hb_"

# In the order of `Key`.
COLUMNS = "id, tenant, created_at, revoked_at, label, scopes, used_at"

_INSERT = """
    INSERT INTO api_keys (id, digest, tenant, created_at, label, scopes) VALUES (?, ?, ?, ?, ?, ?)
"""
_LIVE = Prepared(
    f"SELECT digest, {COLUMNS} FROM api_keys WHERE digest = ANY(?) AND revoked_at IS NULL"
)
_NAMED = "(id = ? OR digest = ?)"
_REVOKE = f"UPDATE api_keys SET revoked_at = epoch_now() WHERE {_NAMED} AND revoked_at IS NULL"
_NOT_WRITTEN_LATELY = "(used_at IS NULL OR used_at <= epoch_now() - 60)"
_TO_MARK = f"SELECT id FROM api_keys WHERE id = ANY(?) AND {_NOT_WRITTEN_LATELY}"
_MARK = f"UPDATE api_keys SET used_at = epoch_now() WHERE id = ? AND {_NOT_WRITTEN_LATELY}"


class Key(NamedTuple):
    id: str
    tenant: str | None  # None for an operator.
    created_at: float
    revoked_at: float | None
    label: str | None
    scopes: tuple[str, ...]  # With none, it may do all that its role allows.
    used_at: float | None

    def may(self, scope: str) -> bool:
        return not self.scopes or scope in self.scopes


def create(
    tenant: str | None, label: str | None = None, scopes: Collection[str] = ()
) -> tuple[Key, str]:
    secret = f"{PREFIX}{secrets.token_urlsafe(32)}"
    ordered = tuple(sorted({Scope(one) for one in scopes}, key=list(Scope).index))
    with database.transaction():
        key = Key(new_id("key"), tenant, database.now(), None, label, ordered, None)
        values = key.id, digest(secret), tenant, key.created_at, label, " ".join(ordered) or None
        database.execute((_INSERT, values))
    return key, secret


def authenticate(secret: str) -> Key | None:
    return authenticate_each([secret])[0]


def authenticate_each(secrets: Sequence[str]) -> list[Key | None]:
    digests = [digest(secret) for secret in secrets]
    live = {name: from_row(row) for name, *row in database.rows(_LIVE, list(set(digests)))}
    return [live.get(name) for name in digests]


def every() -> list[Key]:
    return list(map(from_row, database.rows(f"SELECT {COLUMNS} FROM api_keys ORDER BY id")))


def revoke(id_or_secret: str) -> Key | None:
    named = id_or_secret, digest(id_or_secret)
    with database.transaction():
        # The sign ends the streams that were opened with its tokens.
        database.execute((_REVOKE, named), *inbox_signs.adding([inbox_signs.EVERYONE]))
        found = database.rows(f"SELECT {COLUMNS} FROM api_keys WHERE {_NAMED}", *named)
    return from_row(found[0]) if found else None


def mark_used(ids: Collection[str]) -> None:
    """Writes a key's time at most once a minute, however many processes ask."""
    for (id,) in database.rows(_TO_MARK, list(ids)):
        # One row at a time, so that it cannot deadlock with the revoking of a tenant's keys.
        with database.transaction():
            database.execute((_MARK, [id]))


def from_row(row: Sequence[Any]) -> Key:
    id, tenant, created_at, revoked_at, label, scopes, used_at = row
    return Key(id, tenant, created_at, revoked_at, label, tuple((scopes or "").split()), used_at)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
