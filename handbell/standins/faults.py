"""The ways in which a stand-in can be told to misbehave.

`stored` says whether the provider keeps the message, whatever the caller gets to hear.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Refuse:
    """Answer with the provider's own error. `echo` quotes the request back, token and all."""

    code: str | int
    echo: bool = False


@dataclass(frozen=True)
class RateLimit:
    """Answer 429, with Retry-After exactly as given, or without it for None."""

    retry_after: str | None = "1"


@dataclass(frozen=True)
class RawAnswer:
    """Give this raw answer. A Content-Length above the body's own cuts the answer short."""

    status: int
    body: bytes = b""
    stored: bool = False
    headers: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Drop:
    """Read the whole request, then close the connection."""

    stored: bool


@dataclass(frozen=True)
class Hang:
    """Say nothing until the stand-in's `release()`, or until the caller gives up."""

    stored: bool


@dataclass(frozen=True)
class Drip:
    """Answer a byte at a time over `seconds`. With nothing stored, the answer is an error."""

    seconds: float
    stored: bool = True


@dataclass(frozen=True)
class Unmarked:
    """Slack only: keep the post, drop its metadata and warn about it."""


@dataclass(frozen=True)
class Say:
    """The mail relay only: give this reply, such as "451 4.3.0 Try later", or any nonsense."""

    text: str
    stored: bool = False


Fault = Refuse | RateLimit | RawAnswer | Drop | Hang | Drip | Unmarked
