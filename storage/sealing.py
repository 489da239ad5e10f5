"""Encrypts tenants' tokens with the current key, and opens them with that or the previous one."""

import base64
import hashlib
import os
from functools import cached_property
from typing import TYPE_CHECKING

from notices.errors import SetupError
from notices.secret import Secret

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_MIN_KEY_CHARACTERS = 16
_NONCE_BYTES = 12


class Keyring:
    """The tenant is authenticated with the token, so a row copied to another will not open."""

    def __init__(self, current: Secret, previous: Secret | None) -> None:
        self._keys = [current, previous] if previous else [current]

    def require(self) -> None:
        _ = self._ciphers

    def seal(self, tenant: str, token: str) -> str:
        nonce = os.urandom(_NONCE_BYTES)
        encrypted = self._ciphers[0].encrypt(nonce, token.encode(), tenant.encode())
        return base64.b64encode(nonce + encrypted).decode()

    def unseal(self, tenant: str, sealed: str) -> str:
        for cipher in self._ciphers:
            if (token := _opened(cipher, tenant, sealed)) is not None:
                return token
        raise SetupError(
            f"{self._keys[0].variable} is not the key of a stored token; "
            "name the old key in channels.slack.previous_encryption_key_env"
        )

    def is_current(self, tenant: str, sealed: str) -> bool:
        return _opened(self._ciphers[0], tenant, sealed) is not None

    @cached_property
    def _ciphers(self) -> list["AESGCM"]:
        return [_cipher(key) for key in self._keys]


def _cipher(key: Secret) -> "AESGCM":
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    if len(key.read()) < _MIN_KEY_CHARACTERS:
        raise SetupError(f"{key.source} is too short; use the output of `openssl rand -hex 32`")
    return AESGCM(hashlib.sha256(key.read().encode()).digest())


def _opened(cipher: "AESGCM", tenant: str, sealed: str) -> str | None:
    from cryptography.exceptions import InvalidTag

    try:
        raw = base64.b64decode(sealed)
        return cipher.decrypt(raw[:_NONCE_BYTES], raw[_NONCE_BYTES:], tenant.encode()).decode()
    except (InvalidTag, ValueError):  # Another key's, or damaged.
        return None
