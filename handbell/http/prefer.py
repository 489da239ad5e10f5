"""The `Prefer` header (RFC 7240), by which a caller asks for a shorter answer."""

import re

from fastapi import Request

APPLIED = {"Preference-Applied": "return=minimal"}
PARAMETER = {
    "name": "Prefer",
    "in": "header",
    "required": False,
    "description": "With `return=minimal`, the answer leaves `notices` out.",
    "schema": {"type": "string"},
}
ANSWER_HEADERS = {
    "Preference-Applied": {
        "description": "Present when the answer leaves `notices` out.",
        "schema": {"type": "string", "enum": ["return=minimal"]},
    }
}

# A quoted string may hold a comma.
_PREFERENCE = re.compile(r'(?:[^,"]|"(?:[^"\\]|\\.)*"?)+')


def wants_minimal(request: Request) -> bool:
    """As the RFC has it, the first `return` counts, and an unknown preference is no error."""
    for preference in _PREFERENCE.findall(",".join(request.headers.getlist("prefer"))):
        name, _, value = preference.partition(";")[0].partition("=")
        if name.strip().lower() == "return":
            return value.strip() in ("minimal", '"minimal"')
    return False
