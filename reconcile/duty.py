"""What every duty of the sweep is given. Any number of sweeps may run at once."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Event

from channels.adapter import TIMEOUTS_PER_ERRAND
from channels.installed import InstalledChannels
from notices.delivery import Delivery
from notices.notice_type import NoticeType
from notices.settings import DeliverySettings
from storage.alone import together_or_alone
from storage.change import Change, changing_deliveries
from storage.queue import overdue
from storage.queue.dead_letters import DeadLetterBox

log = logging.getLogger(__name__)

# A duty begins nothing new after this long. The next sweep does the rest.
DUTY_SECONDS = 20

# Given the locked deliveries, it makes its changes and returns those that it has put right.
Repair = Callable[[Change, Sequence[str]], list[Delivery]]


@dataclass(frozen=True)
class Sweep:
    settings: DeliverySettings
    installed: InstalledChannels
    dead_letters: DeadLetterBox
    types: Mapping[str, NoticeType]
    stopping: Event = field(default_factory=Event)
    # The exhausted deliveries that could not be retried at the last look.
    known_hopeless: set[str] = field(default_factory=set)

    @property
    def longest_duty_seconds(self) -> float:
        """A round of questions may begin at the last moment, and so may its last question."""
        return 2 * DUTY_SECONDS + (TIMEOUTS_PER_ERRAND + 1) * self.settings.call_timeout_seconds

    def time_allowed(self) -> Callable[[], bool]:
        ends = time.monotonic() + DUTY_SECONDS
        return lambda: time.monotonic() < ends and not self.stopping.is_set()

    def repair(self, find: Callable[[], overdue.Batches], repair: Repair) -> int:
        """Returns how many it put right. `repair` must leave none that `find` would find again."""
        done, has_time = 0, self.time_allowed()
        while has_time():
            found = find()
            done += sum(len(in_one_change(ids, repair)) for ids in found if has_time())
            if not overdue.is_full(found):
                break
        return done


def in_one_change(ids: Sequence[str], repair: Repair) -> list[Delivery]:
    def attempt(some: Sequence[str]) -> list[Delivery]:
        with changing_deliveries(some) as change:
            return repair(change, some)

    return together_or_alone(ids, attempt, str, "sweep")


def repaired(change: Change, kind: str, deliveries: list[Delivery]) -> list[Delivery]:
    """Counts and logs these repairs."""
    if deliveries:
        change.tally.add("repairs", kind, amount=len(deliveries))
        each = [{"delivery": one.id, "attempt": one.attempt_id} for one in deliveries]
        log.info("repaired", extra={"stage": "sweep", "kind": kind, "each": each})
    return deliveries
