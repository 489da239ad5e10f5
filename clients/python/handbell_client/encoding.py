"""Python's values as parts of a call."""

import json
from datetime import date, datetime
from decimal import Decimal
from urllib.parse import quote
from uuid import UUID


def path(route: str, *ids: str) -> str:
    """Puts each id in the place of a `{}`."""
    for id in ids:
        if not isinstance(id, str):
            raise TypeError(f"an id or a name must be a str, not {type(id).__name__}")
    if "" in ids:
        raise ValueError("an id or a name must not be empty")
    # httpx would resolve an id of "." or "..", and so call another route.
    return route.format(*(quote(id, safe="").replace(".", "%2E") for id in ids))


def as_json(body: object) -> bytes:
    text = json.dumps(
        body, default=_as_text, ensure_ascii=False, allow_nan=False, separators=(",", ":")
    )
    return text.encode()


def _as_text(value: object) -> str:
    if isinstance(value, datetime) and value.utcoffset() is None:
        raise ValueError("a datetime needs a time zone, as datetime.now(UTC) has")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal | UUID):
        return str(value)
    raise TypeError(f"a value of type {type(value).__name__} cannot be sent as JSON")
