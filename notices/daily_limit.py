"""How many SMS segments a tenant may use in one UTC day."""

from typing import NamedTuple, Self

from notices.terms import Priority

_DAY_SECONDS = 86400


class Spent(NamedTuple):
    tenant: str
    day: int  # Since 1970.
    segments: int  # Of texts that were claimed, less those that certainly did not go.
    has_met_limit: bool  # A text was skipped or put off.

    def as_of(self, now: float) -> Self:
        """A clock that is put back does not bring a new day."""
        if self.day > day_of(now) + 1:  # It was days fast, and this day must not last that long.
            return self._replace(day=day_of(now))
        if day_of(now) <= self.day:
            return self
        return self._replace(day=day_of(now), segments=0, has_met_limit=False)

    def has_room_for(self, segments: int, priority: Priority, limit: int) -> bool:
        return self.segments + segments <= limit_for(priority, limit)

    @property
    def next_day_at(self) -> float:
        return (self.day + 1) * _DAY_SECONDS


def limit_for(priority: Priority, limit: int) -> int:
    """Bulk leaves the last tenth for what cannot wait."""
    return limit * 9 // 10 if priority is Priority.BULK else limit


def day_of(moment: float) -> int:
    return int(moment // _DAY_SECONDS)
