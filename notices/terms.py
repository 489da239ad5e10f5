"""What a delivery's type said at intake about treating it. No later config changes that."""

import json
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple


class Priority(StrEnum):
    URGENT = "urgent"
    NORMAL = "normal"
    BULK = "bulk"


RANK = {priority: rank for rank, priority in enumerate(Priority)}  # The lowest number goes first.


class Terms(NamedTuple):
    type: str
    category: str
    priority: Priority = Priority.NORMAL
    is_required: bool = False  # It ignores mutes, unsubscribes and complaints.
    is_sensitive: bool = False  # Its words are shown nowhere, and wiped once they have gone.
    unless_read_seconds: float = 0  # It waits so long, and is cancelled if it is read first.


# Those of a delivery that had ended before terms were stored.
UNRECORDED = Terms(type="", category="")


@lru_cache(maxsize=1024)
def as_stored(terms: Terms) -> str:
    """JSON, without what is as usual."""
    usual = Terms(type="", category=terms.type)._asdict()
    unusual = {name: value for name, value in terms._asdict().items() if value != usual[name]}
    return json.dumps(unusual, separators=(",", ":"), ensure_ascii=False)


@lru_cache(maxsize=1024)
def from_stored(stored: str | None) -> Terms:
    if stored is None:
        return UNRECORDED
    given = json.loads(stored)
    terms = Terms(**{"category": given["type"], **given})
    return terms._replace(priority=Priority(terms.priority))
