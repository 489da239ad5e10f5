"""Times as people read them, and as JSON has them."""

from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated, overload

from pydantic import WithJsonSchema

Timestamp = Annotated[str, WithJsonSchema({"type": "string", "format": "date-time"})]


@overload
def timestamp(moment: float) -> str: ...
@overload
def timestamp(moment: None) -> None: ...
@lru_cache(maxsize=64)
def timestamp(moment: float | None) -> str | None:
    if moment is None:
        return None
    text = datetime.fromtimestamp(moment, UTC).isoformat(timespec="microseconds")
    return text.removesuffix("+00:00") + "Z"


def when(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M:%S} UTC"
