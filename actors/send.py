"""Stage 4: makes the provider call, outside any transaction and inside the lease."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from actors.contents import Content, Linking
from actors.runtime.progress import Progress
from channels import writes
from channels.adapter import Adapter, Attempt
from notices import lifecycle
from notices.delivery import Delivery
from notices.errors import Unavailable
from notices.lease import Lease, lease_seconds
from notices.outcome import Kind, Outcome, Result
from notices.settings import DeliverySettings
from notices.status import Status
from storage import conversations
from storage.change import Change, changing_deliveries
from storage.conversations import Opening

log = logging.getLogger(__name__)

_TOO_LATE = Outcome(Kind.UNSTARTED, "lease_too_short")
_NO_DATABASE = Outcome(Kind.UNSTARTED, "database_unavailable")


class Claim(NamedTuple):
    delivery: Delivery
    content: Content
    adapter: Adapter
    timing: DeliverySettings  # With its channel's own timeout and lease.
    lease_ends: float  # On `time.monotonic()`.
    clock_gap: float  # `writes.clock_gap()` as the lease began.


@dataclass(frozen=True, kw_only=True)
class SendStage:
    linking: Linking
    progress: Progress
    ask_go_ahead: Callable[[Delivery], bool]
    settle_now: Callable[[list[Result]], None]
    settle_soon: Callable[[Result], None]

    def __call__(self, claim: Claim) -> None:
        try:
            self.progress.report("send", 2 * claim.timing.call_timeout_seconds)
            opened = _open(claim)
            if isinstance(opened, Outcome):
                outcome = opened
            else:
                outcome = _send(opened, self.linking, _GoAhead(opened.delivery, self.ask_go_ahead))
        finally:
            self.progress.rest()

        result = Result(claim.delivery.latest_attempt.id, outcome)
        if outcome.kind is Kind.ACCEPTED:
            self.settle_soon(result)
        else:
            # Keeps its slot until the trouble is on record, where the next claim will see it.
            self.settle_now([result])


@dataclass
class _GoAhead:
    """Remembers why it said no."""

    claimed: Delivery
    ask: Callable[[Delivery], bool]
    refusal: Outcome | None = None

    def __call__(self) -> bool:
        try:
            if self.claimed.latest_attempt.awaits_go_ahead and not self.ask(self.claimed):
                self.refusal = _TOO_LATE
        except Unavailable:
            self.refusal = _NO_DATABASE
        return self.refusal is None


def _open(claim: Claim) -> Claim | Outcome:
    """The claim with its destination stored, and a lease that still covers the send."""
    if (deadline := _deadline(claim)) is None:
        return _TOO_LATE
    try:
        known = claim.delivery.latest_attempt.destination
        destination = claim.adapter.open(known, deadline)
        if isinstance(destination, Outcome):
            return destination
        has_time = time.monotonic() + claim.timing.call_timeout_seconds <= claim.lease_ends
        return claim if has_time and destination == known else _renew(claim, destination)
    except Unavailable:
        return _NO_DATABASE
    except Exception:
        _log_exception(claim.delivery)
        return Outcome(Kind.RETRY, "adapter_error")


def _send(claim: Claim, linking: Linking, go_ahead: _GoAhead) -> Outcome:
    if (deadline := _deadline(claim)) is None:
        return _TOO_LATE
    with writes.watching(claim.clock_gap):
        try:
            try:
                attempt = _attempt(claim, linking, deadline, go_ahead)
            except Unavailable:  # A process reads the key for its first link.
                return _NO_DATABASE
            outcome = claim.adapter.send(attempt)
            return go_ahead.refusal or outcome
        except Exception:
            _log_exception(claim.delivery)
            return writes.after_an_exception()


def _attempt(claim: Claim, linking: Linking, deadline: float, go_ahead: _GoAhead) -> Attempt:
    delivery, record = claim.delivery, claim.delivery.latest_attempt
    mail = claim.content.as_mail(delivery, linking)
    database_now = record.lease_until - (claim.lease_ends - time.monotonic())
    return Attempt(
        id=record.id,
        destination=record.destination,
        text=mail.text if mail else claim.content.words.body,
        deadline=deadline,
        seconds_to_expiry=delivery.expires_at and delivery.expires_at - database_now,
        mail=mail,
        go_ahead=go_ahead,
        literal=claim.content.words.literal,
    )


def _deadline(claim: Claim) -> float | None:
    """When a call that starts now must be over. None if the lease would leave it too little."""
    timeout = claim.timing.call_timeout_seconds
    left = claim.lease_ends - time.monotonic() - max(writes.clock_gap() - claim.clock_gap, 0)
    return None if left < timeout / 2 else time.monotonic() + min(left, timeout)


def _renew(claim: Claim, destination: str) -> Claim | Outcome:
    claimed, record = claim.delivery, claim.delivery.latest_attempt
    address = claimed.address or ""
    is_to_be_remembered = destination != record.destination and claim.adapter.opens_once(address)
    lease_ends, clock_gap = time.monotonic() + lease_seconds(claim.timing), writes.clock_gap()
    with changing_deliveries([claimed.id]) as change:
        if not (delivery := _if_still_claimed(change, claimed)):
            return _TOO_LATE
        lease = Lease.starting(change.now, change.steady_now, claim.timing)
        change.save(delivery := lifecycle.opened(delivery, destination, lease))
        if is_to_be_remembered and address and record.account:
            conversations.remember(
                Opening(claimed.connection, address, record.account), destination
            )
    return claim._replace(delivery=delivery, lease_ends=lease_ends, clock_gap=clock_gap)


def _if_still_claimed(change: Change, claimed: Delivery) -> Delivery | None:
    sending = change.among([claimed.id], Status.SENDING)
    return next((one for one in sending if one.attempt_id == claimed.attempt_id), None)


def _log_exception(delivery: Delivery) -> None:
    fields = {"stage": "send", "delivery": delivery.id, "attempt": delivery.attempt_id}
    log.exception("the adapter raised", extra=fields)
