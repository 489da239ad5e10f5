"""The clock that no step can hurry. `notices.lease` says why there is one."""

import time

from storage.engine import database
from storage.engine.statement import Prepared

_NOW = Prepared("SELECT seconds FROM steady_clock WHERE id = 1")
# It stands still while no attempt is open, so that an idle installation writes nothing.
_ADVANCE = """
    UPDATE steady_clock SET seconds = ? WHERE id = 1 AND seconds < ?
    AND EXISTS (SELECT 1 FROM deliveries WHERE status IN ('sending', 'ambiguous'))
"""


def now() -> float:
    return float(database.rows(_NOW)[0][0])


class Ticker:
    """One worker's share in moving it on. Workers that tick at once do not add up."""

    def __init__(self, longest_tick: float) -> None:
        self._longest_tick = longest_tick
        self._reading: float | None = None
        self._read_at = time.monotonic()

    def tick(self) -> None:
        passed = min(time.monotonic() - self._read_at, self._longest_tick)
        with database.transaction():
            if self._reading is not None:
                database.execute((_ADVANCE, [self._reading + passed] * 2))
            self._reading, self._read_at = now(), time.monotonic()
