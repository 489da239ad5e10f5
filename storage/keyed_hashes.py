"""Keyed hashes, which let Handbell know a value again without keeping it.

Their secret was made by a migration, and stays with the database.
"""

import hmac
from functools import lru_cache

from storage.engine import database


def key_for(purpose: str) -> bytes:
    """64 bytes that serve no other purpose."""
    return _key(database.proxy.obj, purpose)


def of(purpose: str, text: str) -> str:
    hashed = _keyed(key_for(purpose)).copy()
    hashed.update(text.encode())
    return hashed.digest()[:16].hex()


@lru_cache(maxsize=16)
def _keyed(key: bytes) -> hmac.HMAC:
    """Copying this costs far less than starting afresh."""
    return hmac.new(key, digestmod="sha256")


@lru_cache(maxsize=16)
def _key(opened_database: object, purpose: str) -> bytes:
    [(secret,)] = database.rows("SELECT secret FROM own_secret")
    return hmac.digest(bytes.fromhex(secret), purpose.encode(), "sha512")
