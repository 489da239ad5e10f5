"""Flow control: what may hold a queued delivery back, and for how long."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

from notices.backoff import doubling
from notices.channel import TRAITS, Channel, connection_name, owner_of
from notices.outcome import Kind, Outcome
from notices.terms import Priority

UNKNOWNS_BEFORE_HOLD = 5
HOLD_LIMIT_SECONDS = 24 * 3600
# A start is counted when it is claimed, a moment before the provider sees it.
_MINUTE_WITH_MARGIN = 61
_FIRST_UNNAMED_WAIT_SECONDS = 1
# An even pace may make up for this much lateness, or the time between waves would slow it.
_CATCH_UP_SECONDS = 0.1


def lane_of(connection: str, address: str) -> str:
    return f"{connection}/{address}"


class Pace(NamedTuple):
    interval: float = 0  # Seconds between posts to one conversation. 0: unpaced.
    per_minute: int = 0  # For the whole connection. 0: unpaced.
    evenly: bool = False  # Spread over the minute, and not as early in it as they can go.

    def lane(self, connection: str, address: str) -> str:
        return lane_of(connection, address) if self.interval else ""


class Flow(NamedTuple):
    """One tenant's work of one priority on one channel. Dispatch serves flows in turn."""

    priority: Priority
    channel: Channel
    tenant: str
    paced: bool

    @classmethod
    def of(cls, priority: Priority, channel: Channel, tenant: str, lane: str) -> Self:
        # Tenants share the platform's conversations, and a paced one keeps one order for all.
        shared = lane and not TRAITS[channel].is_tenants_own
        return cls(priority, channel, "" if shared else tenant, bool(lane))

    @property
    def key(self) -> str:
        """Stored with each work row, to group and order them."""
        pacing = "paced" if self.paced else "free"
        return f"{self.priority}:{self.channel}:{len(self.tenant)}:{self.tenant}:{pacing}"

    @property
    def connection(self) -> str:
        return connection_name(self.channel, self.tenant)


class KeyRange(NamedTuple):
    """The keys of some flows lie between these, and no others do."""

    after: str
    before: str

    @classmethod
    def of(cls, priority: Priority, connection: str | None = None) -> Self:
        parts: list[object] = [priority]
        if connection:
            channel, tenant = owner_of(connection)
            parts += [channel, len(tenant), tenant] if tenant else [channel]
        beginning = ":".join(map(str, parts))
        return cls(f"{beginning}:", f"{beginning};")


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
    probed_tenant: str = ""  # Probes go round the tenants.
    rate_limits: int = 0  # Waits in a row that ended in another 429.
    failed_at: float = 0  # When a call last failed in a way that may be the connection's fault.
    proved_at: float = 0  # When the first call began that was then accepted.
    next_start_at: float = 0  # Under an even pace.
    updated_at: float = 0
    starts: tuple[tuple[int, int], ...] = ()  # (second, calls) over the last minute.

    @property
    def held(self) -> bool:
        return self.held_since is not None

    @property
    def is_well(self) -> bool:
        """Whether one more clear answer would change nothing."""
        return not (self.held or self.unknowns or self.rate_limits or self._awaits_proof)

    @property
    def _awaits_proof(self) -> bool:
        return self.failed_at > 0 and self.proved_at <= self.failed_at

    def allowance(self, pace: Pace, now: float) -> float:
        """How many calls may start now, hold aside."""
        if self.resume_at > now:
            return 0
        if not pace.per_minute:
            return math.inf
        left = max(pace.per_minute - sum(self._recent(now).values()), 0)
        if not pace.evenly:
            return left
        come_due = math.floor((now - self._next_start(now)) * pace.per_minute / 60) + 1
        return min(left, max(come_due, 0))

    def admits(self, ticket: str | None, pace: Pace, now: float) -> bool:
        return (not self.held or ticket == self.probe) and self.allowance(pace, now) > 0

    def after_start(self, pace: Pace, now: float, calls: int = 1) -> Self:
        if not pace.per_minute:
            return self
        recent = self._recent(now)
        second = math.ceil(now)
        recent[second] = recent.get(second, 0) + calls
        next_start_at = self._next_start(now) + calls * 60 / pace.per_minute if pace.evenly else 0
        return self._replace(starts=tuple(recent.items()), next_start_at=next_start_at)

    def after_call(self, outcome: Outcome, began_at: float, now: float, backoff: float) -> Self:
        if outcome.is_clear_answer:
            # A refusal proves less: a provider may check the number before it checks its quota.
            proof = began_at if outcome.kind is Kind.ACCEPTED else 0
            return self._lifted()._replace(rate_limits=0, proved_at=max(self.proved_at, proof))
        if outcome.unanswered or outcome.kind is Kind.UNSTARTED:
            return self  # Nothing was sent, so a hold would keep nothing out of doubt.
        if outcome.kind is Kind.BLOCKED:
            return self._hold(outcome.code, now)._replace(unknowns=0)
        if outcome.kind is Kind.UNKNOWN:
            doubtful = self._replace(unknowns=self.unknowns + 1)
            is_out = doubtful.unknowns >= UNKNOWNS_BEFORE_HOLD
            return doubtful._hold(outcome.code, now) if is_out else doubtful
        answered = self._replace(unknowns=0)
        if outcome.rate_limited:
            return answered._rate_limited(outcome.delay, began_at, now, backoff)
        return answered

    def resumed(self) -> Self:
        """With the provider's wait ended."""
        return self._replace(resume_at=0, rate_limits=0)

    def renewed(self) -> Self:
        """With new credentials."""
        return self._lifted().resumed()

    def as_of(self, now: float) -> Self:
        """If the clock was put back since it was stored, its times move too."""
        if self.updated_at <= now:
            return self
        seconds = now - self.updated_at
        return self._replace(
            resume_at=self.resume_at and self.resume_at + seconds,
            held_since=self.held_since and self.held_since + seconds,
            probed_at=self.probed_at and self.probed_at + seconds,
            failed_at=self.failed_at and self.failed_at + seconds,
            proved_at=self.proved_at and self.proved_at + seconds,
            next_start_at=self.next_start_at and self.next_start_at + seconds,
            updated_at=now,
            starts=tuple((second + math.ceil(seconds), calls) for second, calls in self.starts),
        )

    def _rate_limited(
        self, delay: float | None, began_at: float, now: float, backoff: float
    ) -> Self:
        # Calls that were under way together met one and the same limit.
        in_a_row = self.rate_limits + 1 if began_at >= self.resume_at else max(self.rate_limits, 1)
        if delay is None:
            delay = doubling(_FIRST_UNNAMED_WAIT_SECONDS, in_a_row - 1, backoff)
        return self._replace(rate_limits=in_a_row, resume_at=max(self.resume_at, now + delay))

    def _lifted(self) -> Self:
        return self._replace(unknowns=0, held_since=None, held_code=None, probe=None)

    def _hold(self, code: str | None, now: float) -> Self:
        return self._replace(held_since=self.held_since or now, held_code=code, probe=None)

    def _next_start(self, now: float) -> float:
        return max(self.next_start_at, now - _CATCH_UP_SECONDS)

    def _recent(self, now: float) -> dict[int, int]:
        return {second: n for second, n in self.starts if second + _MINUTE_WITH_MARGIN > now}
