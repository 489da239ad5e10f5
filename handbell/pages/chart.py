"""The last day's deliveries, as a stack of outcomes for each hour."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from handbell.pages import filters
from notices.status import OPEN, SUCCEEDED, Status
from storage.reads import summary
from storage.reads.search import Filter

_HOUR = 3600
_HOURS = 24
# From the foot of a stack upwards. Failures lie on the baseline, where they are easy to compare.
_OUTCOMES = {
    "bad": ("Failed or expired", {Status.FAILED, Status.EXPIRED}),
    "good": ("Delivered or sent", SUCCEEDED),
    "open": ("Still open", OPEN),
    "quiet": ("Skipped or cancelled", {Status.SKIPPED, Status.CANCELLED}),
}


class Outcome(NamedTuple):
    tone: str
    label: str
    total: int
    address: str  # Of the list of those deliveries.


class Hour(NamedTuple):
    start: float
    outcomes: list[Outcome]


class Chart(NamedTuple):
    outcomes: list[Outcome]
    hours: list[Hour]
    top: int  # Of the scale.


def last_day(now: float, tenant: str | None) -> Chart:
    """Bars follow the clock's hours, so the first and the last each cover a part of one."""
    start = (now - _HOURS * _HOUR) // 60 * 60
    edges = [start, *((start // _HOUR + n) * _HOUR for n in range(1, _HOURS + 2))]
    own = filters.of_tenant(tenant)
    hours, whole_day = [], Counter[Status]()
    for since, until in pairwise(edges):
        made = summary.made_between(since, until, tenant)
        whole_day.update(made)
        hours.append(Hour(since, _outcomes(made, own._replace(made_from=since, made_before=until))))
    tallest = max(sum(outcome.total for outcome in hour.outcomes) for hour in hours)
    outcomes = _outcomes(whole_day, own._replace(made_from=start, made_before=edges[-1]))
    return Chart(outcomes, hours, _round_above(tallest))


def _outcomes(made: Mapping[Status, int], among: Filter) -> list[Outcome]:
    return [
        Outcome(
            tone,
            label,
            total=sum(made.get(status, 0) for status in statuses),
            address=filters.address(among._replace(status=tuple(sorted(statuses)))),
        )
        for tone, (label, statuses) in _OUTCOMES.items()
    ]


def _round_above(count: int) -> int:
    """A round number with a whole half, for the middle line."""
    step = int(2 * 10 ** max(len(str(count // 4)) - 1, 0))
    return -(-count // step) * step
