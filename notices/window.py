"""The time in which a recipient's notices are gathered into one digest."""

from datetime import datetime, time, timedelta
from typing import NamedTuple

from notices.locales import zone_named


class Window(NamedTuple):
    by: str  # As JSON, the value that its notices have in common.
    seconds: float | None  # How long it stays open. Or else:
    at: str | None  # The time of day at which it closes,
    zone: str  # on this zone's clocks.

    def closes_after(self, opens_at: float) -> float:
        if self.at is None:
            return opens_at + (self.seconds or 0)
        zone = zone_named(self.zone)
        today = datetime.fromtimestamp(opens_at, zone).date()
        closes = (
            datetime.combine(today + timedelta(days), time.fromisoformat(self.at), zone).timestamp()
            for days in range(3)
        )
        return next(moment for moment in closes if moment > opens_at)
