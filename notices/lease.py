"""How long a claim lasts, on the database's clock and on the steady one.

The database's clock can be stepped. The steady clock counts only seconds that a running worker has
measured, so it may fall behind real time, but no step can make it run ahead.
"""

from typing import NamedTuple, Self

from notices.settings import DeliverySettings

_CLAIMING_SECONDS = 1
_LONGEST_TICK_SECONDS = 2


class Lease(NamedTuple):
    until: float
    steady_until: float

    @classmethod
    def starting(cls, now: float, steady_now: float, settings: DeliverySettings) -> Self:
        seconds = lease_seconds(settings)
        # The steady clock's next tick also counts time from before now.
        return cls(now + seconds, steady_now + longest_tick(settings) + seconds)


def lease_seconds(settings: DeliverySettings) -> float:
    """A lease that left no time for the claim itself would never cover a call."""
    return max(settings.lease_seconds, settings.call_timeout_seconds + _CLAIMING_SECONDS)


def tick_seconds(settings: DeliverySettings) -> float:
    """How often a worker moves the steady clock on."""
    return min(settings.sweep_seconds, _LONGEST_TICK_SECONDS)


def longest_tick(settings: DeliverySettings) -> float:
    """The most that one tick may add, however late it comes."""
    return 2 * tick_seconds(settings)
