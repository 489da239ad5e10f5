"""The last day's deliveries, as a stack of outcomes for each hour."""

from typing import NamedTuple

from notices.status import OPEN, SUCCEEDED, Status
from storage.reads import summary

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


class Hour(NamedTuple):
    start: float
    counts: list[int]  # One for each outcome.


class Chart(NamedTuple):
    outcomes: list[Outcome]
    hours: list[Hour]
    top: int  # Of the scale.


def last_day(now: float, tenant: str | None) -> Chart:
    hours = [_hour((now // _HOUR - ago) * _HOUR, tenant) for ago in reversed(range(_HOURS))]
    outcomes = [
        Outcome(tone, label, sum(hour.counts[index] for hour in hours))
        for index, (tone, (label, _)) in enumerate(_OUTCOMES.items())
    ]
    return Chart(outcomes, hours, _round_above(max(sum(hour.counts) for hour in hours)))


def _hour(start: float, tenant: str | None) -> Hour:
    made = summary.made_between(start, start + _HOUR, tenant)
    return Hour(start, [sum(made.get(s, 0) for s in group) for _, group in _OUTCOMES.values()])


def _round_above(count: int) -> int:
    """A round number with a whole half, for the middle line."""
    step = int(2 * 10 ** max(len(str(count // 4)) - 1, 0))
    return -(-count // step) * step
