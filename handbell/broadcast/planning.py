"""Plans many rows as one request, in which a row that is refused costs only itself."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from actors.service import Service
from handbell import intake
from handbell.broadcast.columns import Entry
from notices.errors import OverBudget
from notices.plan import Plan, PlannedNotice
from notices.request import Request

MAX_ROWS = 500
_FEW_ROWS = 10  # These fit in memory even with the longest words that there can be.
_WORDS_BYTES = 2 * 1024 * 1024
_WHICH_RECIPIENT = re.compile(r"to\[0\]: for the person ('.*?'|\".*?\"), (?=\w+: )")


class Part(NamedTuple):
    """One request's worth. Its entries are in the order of its plan's notices."""

    entries: list[Entry]
    plan: Plan


class Planner:
    """It learns from each request how many rows the next can take."""

    def __init__(self, service: Service, empty: Plan, refuse: Callable[[int, str], None]) -> None:
        """`empty` has no recipients. `refuse` takes each bad row's line and cause."""
        self._service, self._empty, self._refuse = service, empty, refuse
        self._rows = _FEW_ROWS
        self._most_rows = MAX_ROWS

    def parts(self, entries: list[Entry]) -> Iterator[Part]:
        while entries:
            some, entries = entries[: self._rows], entries[self._rows :]
            [plan] = intake.plan_many(self._service, [self._request(some)])
            if isinstance(plan, Plan):
                self._learn(len(some), _words_bytes(plan.notices))
                yield Part(some, plan)
                continue
            if isinstance(plan, OverBudget):
                self._rows = self._most_rows = max(len(some) // 2, _FEW_ROWS)
            yield from self._one_by_one(some)

    def _one_by_one(self, entries: list[Entry]) -> Iterator[Part]:
        """So no row is rendered more than twice, however many are bad."""
        good: list[Entry] = []
        notices: list[PlannedNotice] = []
        size = 0
        for entry, plan in self._each_alone(entries):
            good.append(entry)
            notices += plan.notices
            size += _words_bytes(plan.notices)
            if size >= _WORDS_BYTES:
                yield self._joined(good, notices, size)
                good, notices, size = [], [], 0
        if good:
            yield self._joined(good, notices, size)

    def _each_alone(self, entries: list[Entry]) -> Iterator[tuple[Entry, Plan]]:
        for start in range(0, len(entries), _FEW_ROWS):
            few = entries[start : start + _FEW_ROWS]
            plans = intake.plan_many(self._service, [self._request([one]) for one in few])
            for entry, plan in zip(few, plans, strict=True):
                if isinstance(plan, Plan):
                    yield entry, plan
                elif plan.field == "batch":  # No row is at fault.
                    raise plan
                else:
                    self._refuse(entry.line, _WHICH_RECIPIENT.sub("", str(plan), count=1))

    def _joined(self, entries: list[Entry], notices: list[PlannedNotice], size: int) -> Part:
        self._learn(len(entries), size)
        return Part(entries, self._empty._replace(request=self._request(entries), notices=notices))

    def _request(self, entries: list[Entry]) -> Request:
        return self._empty.request.model_copy(update={"to": [one.to for one in entries]})

    def _learn(self, rows: int, words_bytes: int) -> None:
        fitting = rows * _WORDS_BYTES // max(words_bytes, 1)
        self._rows = max(1, min(fitting, self._most_rows))


def _words_bytes(notices: list[PlannedNotice]) -> int:
    distinct = {id(words): words for notice in notices for words in notice.words.values()}
    return sum(words.size() for words in distinct.values())
