"""The unsubscribe link. It carries all that it needs, so it outlasts the mail's own record.

Its token is encrypted, since a person's id may be an address, and it cannot be altered.
"""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from storage import keyed_hashes

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESSIV

PATH = "/hooks/unsubscribe/"

_PURPOSE = "unsubscribe link"
_DIGEST_BYTES = 16
# Padding to this blurs the names' length. It also ends each token in a letter: a mail program
# could take a final `-` or `_` for punctuation.
_BLOCK_BYTES = 12


class Link(NamedTuple):
    digest: str  # Of the address that the mail went to.
    tenant: str
    person: str
    category: str
    locale: str

    def __repr__(self) -> str:
        return "<Link>"


def url_of(link: Link, public_url: str) -> str:
    digest, *names = link
    plain = bytes.fromhex(digest) + "\0".join(names).encode()  # No name holds a NUL.
    plain += bytes(-len(plain) % _BLOCK_BYTES)
    sealed = _cipher(keyed_hashes.key_for(_PURPOSE)).encrypt(plain, None)
    return public_url.rstrip("/") + PATH + _spelled(sealed)


def read(token: str) -> Link | None:
    """None unless this installation made it, letter for letter."""
    from cryptography.exceptions import InvalidTag

    cipher = _cipher(keyed_hashes.key_for(_PURPOSE))
    try:
        sealed = urlsafe_b64decode(token + "==")
        plain = cipher.decrypt(sealed, None)
    except (ValueError, InvalidTag):
        return None
    if _spelled(sealed) != token:
        return None
    names = plain[_DIGEST_BYTES:].rstrip(b"\0").decode().split("\0")
    return Link(plain[:_DIGEST_BYTES].hex(), *names)


def _spelled(sealed: bytes) -> str:
    return urlsafe_b64encode(sealed).decode().rstrip("=")


@lru_cache(maxsize=1)
def _cipher(key: bytes) -> "AESSIV":
    from cryptography.hazmat.primitives.ciphers.aead import AESSIV  # Slow to import.

    return AESSIV(key)
