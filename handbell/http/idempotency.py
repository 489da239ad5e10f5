"""The `Idempotency-Key` header, which is another place to write a request's `key`."""

import re

from fastapi import Request

from notices.errors import Refusal

_HEADER = "Idempotency-Key"
_MAX_CHARACTERS = 200
# The IETF's draft writes the key as a string of RFC 8941. Most clients leave the quotes out.
_QUOTED = re.compile(r'"((?:[^"\\]|\\["\\])*)"')

PARAMETER = {
    "name": _HEADER,
    "in": "header",
    "required": False,
    "description": "The request's `key`, bare or in double quotes: at most 200 characters of "
    "printable ASCII. If the body has a `key` too, the two must be equal.",
    "schema": {"type": "string", "pattern": "^[ -~]+$"},
}


def key_in_header(request: Request) -> str | None:
    given = request.headers.getlist(_HEADER)
    if not given:
        return None
    if len(given) > 1:
        raise Refusal.at(_HEADER, "is given more than once")
    key = given[0].strip(" \t")
    if not (key.isascii() and key.isprintable()):
        # Clients disagree on a header's encoding, so one key could arrive as two.
        raise Refusal.at(_HEADER, "must be printable ASCII; put any other key in the body")
    if key.startswith('"'):
        if not (quoted := _QUOTED.fullmatch(key)):
            raise Refusal.at(_HEADER, "starts with a quote, but is not one quoted string")
        key = re.sub(r"\\(.)", r"\1", quoted[1])
    if not key:
        raise Refusal.at(_HEADER, "must not be empty")
    if len(key) > _MAX_CHARACTERS:
        raise Refusal.at(_HEADER, f"is past the limit of {_MAX_CHARACTERS} characters")
    return key
