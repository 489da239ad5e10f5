"""What every duty of the sweep is given. Any number of sweeps may run at once."""

import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from threading import Event

from channels.installed import Installed
from notices.delivery import Delivery
from notices.settings import DeliverySettings
from storage import overdue
from storage.change import Change
from storage.dead_letters import DeadLetterBox

log = logging.getLogger(__name__)

# No duty keeps the others waiting for much longer than this. The next sweep does the rest.
DUTY_SECONDS = 20


@dataclass(frozen=True)
class Sweep:
    settings: DeliverySettings
    installed: Installed
    dead_letters: DeadLetterBox
    stopping: Event = field(default_factory=Event)

    def time_allowed(self) -> Callable[[], bool]:
        ends = time.monotonic() + DUTY_SECONDS
        return lambda: time.monotonic() < ends and not self.stopping.is_set()

    def batches(self, find: Callable[[], overdue.Batch]) -> Iterator[list[str]]:
        """Delivery ids, a tenant at a time. The caller must leave them no longer overdue."""
        has_time = self.time_allowed()
        while has_time():
            batch = find()
            yield from batch
            if not overdue.is_full(batch):
                return


def repaired(change: Change, kind: str, delivery: Delivery) -> int:
    """Counts and logs one repair."""
    change.tally.add("repairs", kind)
    fields = {"delivery": delivery.id, "attempt": delivery.attempt, "kind": kind}
    log.info("repaired", extra={"stage": "sweep", **fields})
    return 1
