"""Browsers that signed in with a key. Only the digest of a cookie is stored."""

import secrets

from storage.access.keys import COLUMNS, Key, digest, from_row
from storage.engine import database

LIFETIME_SECONDS = 12 * 3600


def begin(key: Key) -> str:
    """Returns the cookie's value. Also forgets the sessions that have run out."""
    secret = secrets.token_urlsafe(32)
    insert = "INSERT INTO sessions (digest, key_id, expires_at) VALUES (?, ?, epoch_now() + ?)"
    with database.transaction():
        database.execute(
            ("DELETE FROM sessions WHERE expires_at <= epoch_now()", ()),
            (insert, [digest(secret), key.id, LIFETIME_SECONDS]),
        )
    return secret


def key_of(secret: str) -> Key | None:
    sql = f"""
        SELECT {COLUMNS} FROM sessions JOIN api_keys ON api_keys.id = key_id
        WHERE sessions.digest = ? AND expires_at > epoch_now() AND revoked_at IS NULL
    """
    found = database.rows(sql, digest(secret))
    return from_row(found[0]) if found else None


def end(secret: str) -> None:
    with database.transaction():
        database.execute(("DELETE FROM sessions WHERE digest = ?", [digest(secret)]))
