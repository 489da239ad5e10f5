"""Reads e-mail addresses. What comes out is ASCII, and safe in a header or an SMTP command."""

import re
from functools import lru_cache
from typing import NamedTuple

from notices.request import Recipient
from notices.routing import NO_ADDRESS, Skip

MAX_ADDRESS_LENGTH = 254
MAX_NAME_LENGTH = 200

# Some parsers end a line at the last two, as they do at several of the others.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_LOCAL_PART = re.compile(rf"{_ATOM}(?:\.{_ATOM})*")
_ILL_FORMED = "must be well formed, with a full domain as in name@example.com"


class Mailbox(NamedTuple):
    name: str | None
    address: str


def address_of(recipient: Recipient) -> str | Skip:
    if not recipient.email or recipient.email.isspace():
        return Skip(NO_ADDRESS, "The recipient has no e-mail address.")
    if "<" in recipient.email:
        return Skip("bad_address", "Give the e-mail address alone, and the person's name in name.")
    try:
        return parse_address(recipient.email)
    except ValueError as error:
        return Skip("bad_address", f"The e-mail address {error}.")


def parse_bare_address(text: str) -> str:
    if "<" in text:
        raise ValueError("must be the address alone; put the person's name in name")
    return parse_address(text)


def parse_address(text: str) -> str:
    """Raises ValueError with a cause, which never repeats the address."""
    address = text.strip()
    if len(address) > MAX_ADDRESS_LENGTH:
        raise ValueError(f"is longer than {MAX_ADDRESS_LENGTH} characters")
    if address.count("@") != 1:
        raise ValueError("must have exactly one @, as in name@example.com")
    local_part, _, domain = address.partition("@")
    if not local_part.isascii():
        raise ValueError("must have only ASCII characters before the @")
    if "=?" in local_part:  # A parser would decode what follows, and read another address.
        raise ValueError("must not hold =? before the @")
    if not _LOCAL_PART.fullmatch(local_part):
        raise ValueError(_ILL_FORMED)
    ascii_domain, longest_spelling = _domain(domain)
    if len(local_part) + 1 + longest_spelling > MAX_ADDRESS_LENGTH:
        raise ValueError(_ILL_FORMED)
    return f"{local_part}@{ascii_domain}"


@lru_cache(maxsize=8192)
def _domain(given: str) -> tuple[str, int]:
    """In ASCII, and the bytes of its longest spelling. This is most of the cost of an address."""
    from email_validator import EmailNotValidError, validate_email  # Slow to import.

    try:
        # A test environment differs only in that it allows domains under .test.
        checked = validate_email(f"a@{given}", check_deliverability=False, test_environment=True)
    except EmailNotValidError:
        raise ValueError(_ILL_FORMED) from None
    spellings = (given, checked.domain, checked.ascii_domain)
    return checked.ascii_domain, max(len(one.encode()) for one in spellings)


def masked(address: str) -> str:
    local_part, _, domain = address.rpartition("@")
    name, dot, ending = domain.rpartition(".")
    return f"{local_part[:1]}•••@{name[:1]}•••{dot}{ending}"


def parse_mailbox(text: str) -> Mailbox:
    """Reads `Acme <notify@example.com>`, or a bare address. Raises ValueError with a cause."""
    text = text.strip()
    if not text.endswith(">") or "<" not in text:
        return Mailbox(None, parse_address(text))
    name, _, address = text[:-1].rpartition("<")
    return Mailbox(_parse_name(name.strip()) or None, parse_address(address))


def _parse_name(name: str) -> str:
    if len(name) > MAX_NAME_LENGTH:
        raise ValueError(f"has a name longer than {MAX_NAME_LENGTH} characters")
    if _CONTROLS.search(name):
        raise ValueError("has a line break or another control character in its name")
    if in_quotes := re.fullmatch(r'"((?:[^"\\]|\\.)*)"', name):
        return re.sub(r"\\(.)", r"\1", in_quotes[1]).strip()
    if re.search("[<>@]", name):
        raise ValueError("must be one address; put a name that holds <, > or @ in double quotes")
    return name


def one_line(text: str) -> str:
    """Makes a name or a subject fit for a header."""
    return _CONTROLS.sub(" ", text).strip()
