"""Tokens that open one person's inbox and preferences. Only their digests are stored."""

import secrets
from collections.abc import Collection
from typing import NamedTuple

from storage import inbox_signs
from storage.access.keys import digest
from storage.engine import database
from storage.engine.statement import Statement

PREFIX = "hbp_"

_PER_STEP = 5000
_INSERT = """
    INSERT INTO person_tokens (digest, tenant, person, expires_at, key_id) VALUES (?, ?, ?, ?, ?)
"""
# The sum keeps the planner off the index of expiry.
_ALIVE = """
    SELECT digest, tenant, person, expires_at FROM person_tokens AS token
    WHERE digest = ANY(?) AND expires_at + 0 > epoch_now()
      AND (SELECT 1 FROM api_keys WHERE id = key_id AND revoked_at IS NULL) IS NOT NULL
      AND (SELECT 1 FROM tenant_erasures WHERE tenant = token.tenant) IS NULL
"""
_DELETE_EXPIRED = "DELETE FROM person_tokens WHERE digest = ANY(?)"
_EXPIRED = f"SELECT digest FROM person_tokens WHERE expires_at < ? LIMIT {_PER_STEP}"


class Token(NamedTuple):
    digest: str
    tenant: str
    person: str
    expires_at: float

    def __repr__(self) -> str:
        return "<Token>"


def create(key_id: str, tenant: str, person: str, seconds: int) -> tuple[Token, str]:
    secret = f"{PREFIX}{secrets.token_urlsafe(32)}"
    with database.transaction():
        token = Token(digest(secret), tenant, person, database.now() + seconds)
        database.execute((_INSERT, [*token, key_id]))
    return token, secret


def authenticate(secret: str) -> Token | None:
    found = database.rows(_ALIVE, [digest(secret)])
    return Token._make(found[0]) if found else None


def alive_among(tokens: Collection[Token]) -> set[Token]:
    return set(map(Token._make, database.rows(_ALIVE, [token.digest for token in tokens])))


def end_those_of(tenant: str, person: str) -> None:
    with database.transaction():
        database.execute(
            ("DELETE FROM person_tokens WHERE tenant = ? AND person = ?", [tenant, person]),
            *inbox_signs.adding([inbox_signs.of_person(tenant, person)]),
        )


def ending_all_of(tenant: str) -> list[Statement]:
    return [
        ("DELETE FROM person_tokens WHERE tenant = ?", [tenant]),
        *inbox_signs.adding([inbox_signs.of_tenant(tenant)]),
    ]


def delete_some_expired(now: float) -> int:
    if digests := [one for (one,) in database.rows(_EXPIRED, now)]:
        with database.transaction():
            database.execute((_DELETE_EXPIRED, [digests]))
    return len(digests)
