"""Which addresses a message may link to. What cannot stand in an address is percent-encoded."""

import re
from urllib.parse import quote

MAX_URL_LENGTH = 4096

_FULL_ADDRESS = re.compile(r"https?://[^\s/\\?#]|mailto:\S", re.IGNORECASE | re.ASCII)
_PATH = re.compile(r"/(?![/\\])")  # A browser reads `//host` and `/\host` as another site.
_SPACED_MAILTO = re.compile(r"(mailto:)\s+", re.IGNORECASE)
_UNFIT = re.compile(r'[\s\x00-\x1f\x7f-\x9f"<>\\]+')


def full_address(text: str) -> str | None:
    """An http(s) or mailto address, or else None."""
    address = text.strip()
    if spaced := _SPACED_MAILTO.match(address):
        address = spaced[1] + address[spaced.end() :]
    return encoded(address) if _FULL_ADDRESS.match(address) else None


def notice_url(text: str) -> str | None:
    """A full address or a path, or else None."""
    url = encoded(text) if _PATH.match(text) else full_address(text)
    return url if url and len(url) <= MAX_URL_LENGTH else None


def encoded(address: str) -> str:
    return _UNFIT.sub(lambda unfit: quote(unfit[0]), address)
