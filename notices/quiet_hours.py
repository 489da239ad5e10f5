"""The hours of each day in which a person is not to be disturbed, on their own wall clock."""

import re
from datetime import datetime, time, timedelta
from typing import Annotated, Any, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator

NEEDS_A_ZONE = "quiet_hours: needs a timezone, such as Europe/Paris"
_TIME_OF_DAY = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(?::00)?|24:00", re.ASCII)


class QuietHours(NamedTuple):
    start: time
    end: time
    zone: ZoneInfo

    def cover(self, moment: float) -> bool:
        on_the_wall = datetime.fromtimestamp(moment, self.zone).time()
        if self.start < self.end:
            return self.start <= on_the_wall < self.end
        return on_the_wall >= self.start or on_the_wall < self.end

    def end_after(self, moment: float) -> float:
        """For a moment that they cover."""
        return next(
            candidate
            for days in range(3)
            for candidate in self._possible_ends(moment, days)
            if candidate > moment and not self.cover(candidate)
        )

    def _possible_ends(self, moment: float, days_later: int) -> range:
        """One moment; or each minute of the hour that a change of the clocks skips or repeats."""
        day = datetime.fromtimestamp(moment, self.zone).date() + timedelta(days=days_later)
        end = datetime.combine(day, self.end, self.zone)
        one, other = int(end.timestamp()), int(end.replace(fold=1).timestamp())
        is_repeated = one < other
        return range(min(one, other), max(one, other) + 1, other - one if is_repeated else 60)


def _time_of_day(given: Any) -> str:
    if isinstance(given, time):  # TOML reads one that has no quotes.
        given = given.isoformat()
    found = _TIME_OF_DAY.fullmatch(given.strip()) if isinstance(given, str) else None
    if not found:
        raise ValueError('must be a time of day from "00:00" to "23:59"')
    return f"{int(found[1] or 0):02}:{found[2] or '00'}"


def _two_or_none(given: Any) -> Any:
    if not isinstance(given, list | tuple) or len(given) not in (0, 2):
        raise ValueError('must be a start and an end, such as ["21:00", "08:00"]; or [] for none')
    return given


def _not_the_same(given: list[str]) -> list[str]:
    if given and given[0] == given[1]:
        raise ValueError("starts and ends at the same time; for no quiet hours, give []")
    return given


TimeOfDay = Annotated[str, BeforeValidator(_time_of_day)]
StartAndEnd = Annotated[
    list[TimeOfDay], BeforeValidator(_two_or_none), AfterValidator(_not_the_same)
]
