"""Stage 4: makes the provider call, outside any transaction and inside the lease."""

import logging
import time
from typing import TYPE_CHECKING, NamedTuple

from channels import writes
from channels.adapter import Adapter, Attempt
from notices import lifecycle
from notices.delivery import Delivery
from notices.errors import Unavailable
from notices.lease import Lease, lease_seconds
from notices.outcome import Kind, Outcome, Result
from notices.settings import DeliverySettings
from notices.status import Status
from storage import conversations, steady_clock
from storage.change import changing_deliveries
from storage.conversations import Opening

if TYPE_CHECKING:
    from actors.pipeline import Pipeline

log = logging.getLogger(__name__)

_TOO_LATE = Outcome(Kind.UNSTARTED, "lease_too_short")


class Claim(NamedTuple):
    delivery: Delivery
    adapter: Adapter
    lease_ends: float  # On `time.monotonic()`.
    clock_gap: float  # `writes.clock_gap()` as the lease began.


def send(pipeline: "Pipeline", claim: Claim) -> None:
    try:
        pipeline.progress.report("send", 2 * pipeline.settings.call_timeout_seconds)
        opened = _open(claim, pipeline.settings)
        outcome = opened if isinstance(opened, Outcome) else _send(opened, pipeline.settings)
    finally:
        pipeline.progress.rest()

    result = Result(claim.delivery.attempt or "", outcome)
    if outcome.kind is Kind.ACCEPTED:
        pipeline.acceptances.add(result)
    else:
        # Keeps its slot until the trouble is on record, where the next claim will see it.
        pipeline.settle([result])


def _open(claim: Claim, settings: DeliverySettings) -> Claim | Outcome:
    """The claim with its destination stored, and a lease that still covers the send."""
    if (deadline := _deadline(claim, settings)) is None:
        return _TOO_LATE
    try:
        destination = claim.adapter.open(claim.delivery.destination or "", deadline)
        if isinstance(destination, Outcome):
            return destination
        has_time = time.monotonic() + settings.call_timeout_seconds <= claim.lease_ends
        if has_time and destination == claim.delivery.destination:
            return claim
        return _renew(claim, destination, settings)
    except Unavailable:
        return Outcome(Kind.UNSTARTED, "database_unavailable")
    except Exception:
        _log_exception(claim.delivery)
        return Outcome(Kind.RETRY, "adapter_error")


def _send(claim: Claim, settings: DeliverySettings) -> Outcome:
    delivery = claim.delivery
    if (deadline := _deadline(claim, settings)) is None:
        return _TOO_LATE
    database_now = (delivery.lease_until or 0) - (claim.lease_ends - time.monotonic())
    attempt = Attempt(
        id=delivery.attempt or "",
        destination=delivery.destination or "",
        text=delivery.body,
        deadline=deadline,
        seconds_to_expiry=delivery.expires_at and delivery.expires_at - database_now,
    )
    with writes.watching(claim.clock_gap):
        try:
            return claim.adapter.send(attempt)
        except Exception:
            _log_exception(delivery)
            return writes.after_an_exception()


def _deadline(claim: Claim, settings: DeliverySettings) -> float | None:
    """When a call that starts now must be over. None if the lease would leave it too little."""
    left = claim.lease_ends - time.monotonic() - max(writes.clock_gap() - claim.clock_gap, 0)
    if left < settings.call_timeout_seconds / 2:
        return None
    return time.monotonic() + min(left, settings.call_timeout_seconds)


def _renew(claim: Claim, destination: str, settings: DeliverySettings) -> Claim | Outcome:
    claimed, adapter = claim.delivery, claim.adapter
    is_to_be_remembered = destination != claimed.destination and adapter.opens_once(
        claimed.address or ""
    )
    lease_ends, clock_gap = time.monotonic() + lease_seconds(settings), writes.clock_gap()
    with changing_deliveries([claimed.id]) as change:
        delivery = change.deliveries[claimed.id]
        if delivery.status is not Status.SENDING or delivery.attempt != claimed.attempt:
            return _TOO_LATE
        lease = Lease.starting(change.now, steady_clock.now(), settings)
        change.save(delivery := lifecycle.opened(delivery, destination, lease))
        if is_to_be_remembered and claimed.address and claimed.account:
            opening = Opening(claimed.connection, claimed.address, claimed.account)
            conversations.remember(opening, destination)
    return Claim(delivery, adapter, lease_ends, clock_gap)


def _log_exception(delivery: Delivery) -> None:
    fields = {"stage": "send", "delivery": delivery.id, "attempt": delivery.attempt}
    log.exception("the adapter raised", extra=fields)
