"""Flow control: what may hold a queued delivery back, and for how long."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

from notices.channel import TENANTS_OWN, Channel, connection_name
from notices.outcome import Kind, Outcome

UNKNOWNS_BEFORE_HOLD = 5
HOLD_LIMIT_SECONDS = 24 * 3600
# A start is counted when it is claimed, a moment before the provider sees it.
_MINUTE_WITH_MARGIN = 61


class Pace(NamedTuple):
    interval: float = 0  # Seconds between posts to one conversation. 0: unpaced.
    per_minute: int = 0  # For the whole connection. 0: unpaced.

    def lane(self, connection: str, address: str) -> str:
        return f"{connection}/{address}" if self.interval else ""


class Flow(NamedTuple):
    """One tenant's work on one channel. Dispatch serves flows in turn."""

    channel: Channel
    paced: bool
    tenant: str

    @classmethod
    def of(cls, channel: Channel, tenant: str, lane: str) -> Self:
        # Tenants share the platform's conversations, and a paced one keeps one order for all.
        shared = lane and channel not in TENANTS_OWN
        return cls(channel, bool(lane), "" if shared else tenant)

    @classmethod
    def parse(cls, name: str) -> Self:
        channel, mode, tenant = name.split(":", 2)
        return cls(Channel(channel), mode == "paced", tenant)

    @property
    def name(self) -> str:
        return f"{self.channel}:{'paced' if self.paced else 'free'}:{self.tenant}"

    @property
    def connection(self) -> str:
        return connection_name(self.channel, self.tenant)


class Pause(NamedTuple):
    """An operator's pause. An empty tenant or channel stands for all."""

    tenant: str
    channel: str
    operator: str
    since: float

    def covers(self, tenant: str, channel: str) -> bool:
        return self.tenant in ("", tenant) and self.channel in ("", channel)


def is_paused(pauses: Iterable[Pause], tenant: str, channel: str) -> bool:
    return any(pause.covers(tenant, channel) for pause in pauses)


class Connection(NamedTuple):
    """What every process must know about one set of credentials."""

    name: str
    resume_at: float = 0  # The end of the wait that the provider asked for.
    unknowns: int = 0  # Calls in a row that ended unknown.
    held_since: float | None = None
    held_code: str | None = None
    probe: str | None = None  # The one ticket that may pass the hold.
    probed_at: float = 0
    starts: tuple[tuple[int, int], ...] = ()  # (second, calls) over the last minute.

    @property
    def held(self) -> bool:
        return self.held_since is not None

    @property
    def is_well(self) -> bool:
        return not self.held and not self.unknowns

    def allowance(self, pace: Pace, now: float) -> float:
        """How many calls may start now, hold aside."""
        if self.resume_at > now:
            return 0
        if not pace.per_minute:
            return math.inf
        return max(pace.per_minute - sum(self._recent(now).values()), 0)

    def admits(self, ticket: str | None, pace: Pace, now: float) -> bool:
        return (not self.held or ticket == self.probe) and self.allowance(pace, now) > 0

    def after_start(self, pace: Pace, now: float, calls: int = 1) -> Self:
        if not pace.per_minute:
            return self
        recent = self._recent(now)
        second = math.ceil(now)
        recent[second] = recent.get(second, 0) + calls
        return self._replace(starts=tuple(recent.items()))

    def after_call(self, outcome: Outcome, now: float, backoff: float) -> Self:
        match Kind.UNKNOWN if outcome.unanswered else outcome.kind:
            case Kind.ACCEPTED | Kind.REFUSED:
                return self.lifted()
            case Kind.BLOCKED:
                return self._hold(outcome.code, now)._replace(unknowns=0)
            case Kind.UNKNOWN:
                doubtful = self._replace(unknowns=self.unknowns + 1)
                if doubtful.unknowns >= UNKNOWNS_BEFORE_HOLD:
                    return doubtful._hold(outcome.code, now)
                return doubtful
            case Kind.RETRY if outcome.rate_limited:
                until = now + (backoff if outcome.delay is None else outcome.delay)
                return self._replace(unknowns=0, resume_at=max(self.resume_at, until))
            case Kind.RETRY:
                return self._replace(unknowns=0)
            case Kind.UNSTARTED:
                return self

    def lifted(self) -> Self:
        return self._replace(unknowns=0, held_since=None, held_code=None, probe=None)

    def _hold(self, code: str | None, now: float) -> Self:
        if self.held:
            return self._replace(held_code=code, probe=None)
        return self._replace(held_since=now, held_code=code, probed_at=now)

    def _recent(self, now: float) -> dict[int, int]:
        return {second: n for second, n in self.starts if second + _MINUTE_WITH_MARGIN > now}
