"""Decides whether a failure is the connection's or one destination's, and keeps score of both."""

import logging
from typing import NamedTuple

from notices import lifecycle
from notices.delivery import Delivery
from notices.destination import FailingDestination, may_have_failing_destinations
from notices.flow import Connection
from notices.outcome import Kind, Outcome
from notices.settings import DeliverySettings
from storage.queue import connections, destinations

log = logging.getLogger(__name__)

Failing = dict[destinations.Key, FailingDestination]


class Call(NamedTuple):
    delivery: Delivery
    attempt: str
    outcome: Outcome

    @property
    def destination(self) -> destinations.Key:
        return self.delivery.connection, self.delivery.address or ""


def assign(calls: list[Call], now: float, settings: DeliverySettings) -> list[Call]:
    """Returns the calls as their deliveries must take them. Call it with those locked."""
    with connections.changing(_connections_affected(calls, now)) as current:
        were = destinations.read({c.destination for c in calls if c.delivery.connection in current})
        failing = dict(were)
        judged = [
            _judge(call, current, failing, now, settings)
            if call.delivery.connection in current
            else call
            for call in calls
        ]
        destinations.replace(were, failing)
    return judged


def _connections_affected(calls: list[Call], now: float) -> set[str]:
    # Most calls go well on a connection that is well. Those take no lock.
    states = connections.read({call.delivery.connection for call in calls})
    troubled = {name for name in states if may_have_failing_destinations(states[name], now)}
    failing = destinations.read({c.destination for c in calls if c.delivery.connection in troubled})
    return {
        call.delivery.connection
        for call in calls
        if not call.outcome.is_clear_answer
        or not states[call.delivery.connection].is_well
        or call.destination in failing
    }


def _judge(
    call: Call,
    current: dict[str, Connection],
    failing: Failing,
    now: float,
    settings: DeliverySettings,
) -> Call:
    delivery, _, outcome = call
    name, key = delivery.connection, call.destination
    if outcome.is_clear_answer:
        failing.pop(key, None)
    elif outcome.is_unexplained:
        so_far = failing.get(key) or FailingDestination(*key, since=now)
        failing[key] = so_far.after_failure(outcome, now)
        current[name] = current[name]._replace(failed_at=now)
        if failing[key].is_at_fault(current[name]) and not _is_shared_block(call, failing):
            return _at_its_own_cost(call)

    was, backoff = current[name], lifecycle.wait_after(delivery, outcome, settings)
    current[name] = was.after_call(outcome, delivery.latest_attempt.tried_at, now, backoff)
    if current[name].held != was.held:
        what = "connection held" if current[name].held else "hold lifted"
        log.warning(what, extra={"connection": name, "code": outcome.code})
    return call


def _is_shared_block(call: Call, failing: Failing) -> bool:
    """A rolling cap lets one message through now and then, but blocks more than one destination."""
    if call.outcome.kind is not Kind.BLOCKED:
        return False
    name, address = call.destination
    in_this_batch = {a for (n, a), one in failing.items() if n == name and one.was_blocked}
    return bool((in_this_batch | destinations.some_blocked(name)) - {address})


def _at_its_own_cost(call: Call) -> Call:
    """What would have held the connection spends the delivery's attempt instead."""
    if call.outcome.kind is Kind.BLOCKED:
        return call._replace(outcome=Outcome(Kind.RETRY, call.outcome.code))
    return call
