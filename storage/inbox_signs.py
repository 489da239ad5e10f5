"""Signs that inboxes have changed, which tell each process what its streams must read again.

A transaction adds one row, and takes no lock for it. The row holds only keyed hashes. Rows are
numbered before they are committed, so a reader keeps asking for the numbers that it has missed.
"""

import time
from collections.abc import Collection
from itertools import takewhile
from typing import NamedTuple

from storage import keyed_hashes
from storage.engine import database
from storage.engine.statement import Prepared, Statement

EVERYONE = "*"
KEPT_SECONDS = 300

_PER_STEP = 5000
_ADD = Prepared("INSERT INTO inbox_signs (at, names) VALUES (epoch_now(), ?)")
_LATEST = f"SELECT number FROM inbox_signs ORDER BY number DESC LIMIT {_PER_STEP}"
_FROM = f"""
    SELECT number, names, epoch_now() FROM inbox_signs
    WHERE number >= ? ORDER BY number LIMIT {_PER_STEP}
"""
_THESE = "SELECT number, names FROM inbox_signs WHERE number = ANY(?)"
_OLDEST = f"SELECT number, at FROM inbox_signs ORDER BY number LIMIT {_PER_STEP}"


def of_person(tenant: str, person: str) -> str:
    return keyed_hashes.of("inbox", f"{tenant}\0{person}")[:16]


def of_tenant(tenant: str) -> str:
    return keyed_hashes.of("inbox", tenant)[:16]


def adding(names: Collection[str]) -> list[Statement]:
    return [(_ADD, [" ".join(names)])] if names else []


def delete_some_before(moment: float) -> int:
    """The last of the old ones stays, since a reader may stand on it."""
    old = list(takewhile(lambda row: row[1] < moment, database.rows(_OLDEST)))
    if len(old) < 2:
        return 0
    with database.transaction():
        database.execute(("DELETE FROM inbox_signs WHERE number < ?", [old[-1][0]]))
    return len(old) - 1


class News(NamedTuple):
    now: float
    names: set[str]


class Reader:
    """Whenever it cannot be sure that it saw every sign, it says that everyone's has changed."""

    def __init__(self) -> None:
        self._last: int | None = None
        self._missed: dict[int, float] = {}  # When to give each up, on `time.monotonic()`.

    def news(self) -> News:
        found = [] if self._last is None else database.rows(_FROM, self._last)
        if not found or found[0][0] != self._last or len(found) == _PER_STEP:
            return self._begin()
        late = database.rows(_THESE, list(self._missed)) if self._missed else []
        names = {name for row in (*found[1:], *late) for name in row[1].split()}
        for number, _ in late:
            del self._missed[number]
        # Those were rolled back, or their transactions are stuck.
        for number in [one for one, until in self._missed.items() if until < time.monotonic()]:
            del self._missed[number]
            names.add(EVERYONE)
        self._pass({row[0] for row in found})
        return News(found[0][2], names)

    def _begin(self) -> News:
        self._missed.clear()
        self._pass({number for (number,) in database.rows(_LATEST)} or {0})
        return News(database.now(), {EVERYONE})

    def _pass(self, seen: set[int]) -> None:
        self._last = last = max(seen)
        missed = set(range(max(min(seen), last - _PER_STEP), last)) - seen
        self._missed |= dict.fromkeys(missed, time.monotonic() + KEPT_SECONDS)
