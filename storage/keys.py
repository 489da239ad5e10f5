"""API keys. Only their digests are stored; a key is random enough to need no slow hash."""

import hashlib
import secrets
from typing import Any, NamedTuple

from notices.ids import new_id
from storage.engine import database
from storage.models import ApiKeys


class Key(NamedTuple):
    id: str
    tenant: str | None  # None for an operator.
    created_at: float
    revoked_at: float | None = None


def create(tenant: str | None) -> tuple[Key, str]:
    secret = f"hb_{secrets.token_urlsafe(32)}"
    with database.transaction():
        key = Key(new_id("key"), tenant, database.now())
        ApiKeys.insert(digest=digest(secret), **key._asdict()).execute()
    return key, secret


def authenticate(secret: str) -> Key | None:
    found = _select(ApiKeys.digest == digest(secret), ApiKeys.revoked_at.is_null())
    return found[0] if found else None


def every() -> list[Key]:
    return _select(ApiKeys.id.is_null(False))


def revoke(id_or_secret: str) -> Key | None:
    named = (ApiKeys.id == id_or_secret) | (ApiKeys.digest == digest(id_or_secret))
    with database.transaction():
        revoking = ApiKeys.update(revoked_at=database.now())
        revoking.where(named, ApiKeys.revoked_at.is_null()).execute()
        found = _select(named)
    return found[0] if found else None


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _select(*conditions: Any) -> list[Key]:
    query: Any = ApiKeys.select(*(getattr(ApiKeys, name) for name in Key._fields)).where(
        *conditions
    )
    with database.connected():
        return list(map(Key._make, query.order_by(ApiKeys.id).tuples()))
