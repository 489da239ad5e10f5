"""Errors meant for people. Each is one line, and none quotes a secret or a message's text.

For programs, each also has a `code`, and a `field` where one is at fault.
"""

from enum import StrEnum
from typing import Self


class Code(StrEnum):
    """What a program would act on differently. docs/http-api.md has the table."""

    MALFORMED = "malformed"
    UNAUTHENTICATED = "unauthenticated"
    FORBIDDEN = "forbidden"
    MISSING_SCOPE = "missing_scope"
    NOT_FOUND = "not_found"
    NO_SUCH_ROUTE = "no_such_route"
    TIMEOUT = "timeout"
    CONFLICT = "conflict"
    KEY_CONFLICT = "key_conflict"
    BATCH_WITHDRAWN = "batch_withdrawn"
    CURSOR_EXPIRED = "cursor_expired"
    TOO_LARGE = "too_large"
    INVALID = "invalid"
    UNKNOWN_TYPE = "unknown_type"
    MISSING_VARIABLE = "missing_variable"
    TOO_MANY = "too_many"
    INTERNAL = "internal"
    UNAVAILABLE = "unavailable"


class HandbellError(Exception):
    code = Code.INTERNAL

    def __init__(self, *args: object, field: str | None = None, code: Code | None = None) -> None:
        super().__init__(*args)
        self.field = field
        self.code = code or self.code

    @classmethod
    def at(cls, field: str, cause: str, code: Code | None = None) -> Self:
        """For a sentence that begins with the field at fault."""
        return cls(f"{field}: {cause}", field=field, code=code)


class SetupError(HandbellError):
    """A setting, a secret or the schema stops start-up."""


class Unavailable(HandbellError):
    """The database or the broker did not answer. Trying again later may work."""

    code = Code.UNAVAILABLE


class Contended(Unavailable):
    """The server is there, but another's work was in the way, or a transaction took too long."""


class Refusal(HandbellError):
    """The input is at fault, and nothing was stored."""

    code = Code.INVALID


class TooLarge(Refusal):
    code = Code.TOO_LARGE


class OverBudget(Refusal):
    """Rendering the request as a whole takes too much."""

    code = Code.TOO_LARGE


class Conflict(Refusal):
    """The input is well formed, but what is stored rules it out."""

    code = Code.CONFLICT


class NotFound(Refusal):
    code = Code.NOT_FOUND


class Gone(Refusal):
    code = Code.CURSOR_EXPIRED


class Forbidden(Refusal):
    code = Code.FORBIDDEN
