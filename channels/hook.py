"""A route on which a channel's provider reports. The channel declares it; the server serves it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from notices.outcome import Report

COMPLAINT = "complaint"  # The kind of report that says that the recipient called it spam.


class Heard(NamedTuple):
    """What one call said. It may be nothing."""

    attempt: str | None = None
    report: Report | None = None
    # Where an operator must go before the provider sends any report. It is never fetched.
    confirmation_url: str | None = None
    is_confirmed: bool = False  # Only a confirmed subscription could have brought this call.


class Keyword(NamedTuple):
    """A person's STOP or START."""

    address: str  # As the channel's adapter spells it.
    stops: bool
    message_id: str | None  # Equal for repeats.

    def __repr__(self) -> str:
        return f"<Keyword {self.message_id}>"


class Form(NamedTuple):
    path: str  # The hook's own, without any that `public_url` has.
    fields: list[tuple[str, str]]
    query: str
    signature: str
    public_url: str


@dataclass(frozen=True, kw_only=True)
class _Route:
    path: str
    name: str  # Its operation's id in the OpenAPI document.
    description: str
    bodies: Mapping[str, Any]  # The schema of each media type that it takes.
    max_bytes: int
    # From the channel's table, the environment and `public_url`. None if no reports are asked for.
    secret: Callable[[Any, Mapping[str, str], str | None], str | None]


@dataclass(frozen=True, kw_only=True)
class SignedRoute(_Route):
    signature_header: str
    is_signed: Callable[[str, Form], bool]  # Given the secret.


@dataclass(frozen=True, kw_only=True)
class SignedHook(SignedRoute):
    """Takes a form at an address that Handbell gave out, which names the attempt in `?attempt=`.

    The signature covers the address, so the attempt needs no other proof.
    """

    read: Callable[[Mapping[str, str]], Report | None]


@dataclass(frozen=True, kw_only=True)
class IncomingHook(SignedRoute):
    """Takes a form with a message that a person sent. Nothing is kept of it but a keyword."""

    read: Callable[[Mapping[str, str]], Keyword | None]
    answer: str  # Tells the provider to send no reply.
    answer_type: str


@dataclass(frozen=True, kw_only=True)
class PasswordHook(_Route):
    """Takes any body from a caller whose Basic password is the secret.

    The caller may only be passing on what a stranger wrote. So `read` must bear any bytes, and
    the attempt that it finds is checked against the delivery's record.
    """

    read: Callable[[bytes], Heard]
    setting: str  # The key of the channel's table that names the secret. No plugin is given it.


Hook = SignedHook | IncomingHook | PasswordHook
