"""Reads e-mail addresses. What comes out is ASCII, and safe in a header or an SMTP command."""

import re
from typing import NamedTuple

from notices.request import Recipient
from notices.routing import Skip

MAX_ADDRESS_LENGTH = 254
MAX_NAME_LENGTH = 200

# Some parsers end a line at the last two, as they do at several of the others.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
_NO_ADDRESS = Skip("no_address", "The recipient has no e-mail address.")


class Mailbox(NamedTuple):
    name: str | None
    address: str


def address_of(recipient: Recipient) -> str | Skip:
    if not recipient.email or recipient.email.isspace():
        return _NO_ADDRESS
    if "<" in recipient.email:
        return Skip("bad_address", "Give the e-mail address alone, and the person's name in name.")
    try:
        return parse_address(recipient.email)
    except ValueError as error:
        return Skip("bad_address", f"The e-mail address {error}.")


def parse_address(text: str) -> str:
    """Raises ValueError with a cause, which never repeats the address."""
    from email_validator import EmailNotValidError, validate_email  # Slow to import.

    address = text.strip()
    if len(address) > MAX_ADDRESS_LENGTH:
        raise ValueError(f"is longer than {MAX_ADDRESS_LENGTH} characters")
    if address.count("@") != 1:
        raise ValueError("must have exactly one @, as in name@example.com")
    local_part = address.partition("@")[0]
    if not local_part.isascii():
        raise ValueError("must have only ASCII characters before the @")
    if "=?" in local_part:  # A parser would decode what follows, and read another address.
        raise ValueError("must not hold =? before the @")
    try:
        # A test environment differs only in that it allows domains under .test.
        checked = validate_email(
            address, allow_smtputf8=False, check_deliverability=False, test_environment=True
        )
    except EmailNotValidError:
        raise ValueError("must be well formed, with a full domain as in name@example.com") from None
    return f"{local_part}@{checked.ascii_domain}"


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
