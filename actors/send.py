"""Stage 4: makes the provider call, outside any transaction and inside the lease."""

import logging
import time
from typing import TYPE_CHECKING, NamedTuple

from channels.adapter import Adapter, Attempt
from notices import lifecycle
from notices.delivery import Delivery
from notices.errors import Unavailable
from notices.outcome import Kind, Outcome, Result
from storage.change import changing_deliveries

if TYPE_CHECKING:
    from actors.pipeline import Pipeline

log = logging.getLogger(__name__)


class Claim(NamedTuple):
    delivery: Delivery
    adapter: Adapter
    lease_ends: float  # On `time.monotonic()`.


def send(pipeline: "Pipeline", claim: Claim) -> None:
    delivery = claim.delivery
    try:
        outcome = _call(claim, pipeline.settings.call_timeout_seconds)
    except Unavailable:
        outcome = Outcome(Kind.UNSTARTED, "database_unavailable")
    except Exception:
        # An adapter lets none escape once its request may have left.
        fields = {"stage": "send", "delivery": delivery.id, "attempt": delivery.attempt}
        log.exception("the adapter raised", extra=fields)
        outcome = Outcome(Kind.RETRY, "adapter_error")

    result = Result(delivery.attempt or "", outcome)
    if outcome.kind is Kind.ACCEPTED:
        pipeline.acceptances.add(result)
    else:
        # Keeps its slot until the trouble is on record, where the next claim will see it.
        pipeline.settle([result])


def _call(claim: Claim, timeout: float) -> Outcome:
    delivery, adapter, lease_ends = claim
    too_late = Outcome(Kind.UNSTARTED, "lease_too_short")
    if (deadline := time.monotonic() + timeout) > lease_ends:
        return too_late

    destination = adapter.open(delivery.destination or "", deadline)
    if isinstance(destination, Outcome):
        return destination
    if destination != delivery.destination:
        still_ours = _store_destination(delivery, destination)
        if (deadline := time.monotonic() + timeout) > lease_ends or not still_ours:
            return too_late

    now = (delivery.lease_until or 0) - (lease_ends - time.monotonic())  # The database's clock.
    seconds_to_expiry = delivery.expires_at and delivery.expires_at - now
    attempt = Attempt(
        delivery.attempt or "", destination, delivery.body, deadline, seconds_to_expiry
    )
    return adapter.send(attempt)


def _store_destination(claimed: Delivery, destination: str) -> bool:
    with changing_deliveries([claimed.id]) as change:
        delivery = change.deliveries[claimed.id]
        still_ours = lifecycle.awaits(delivery, claimed.attempt or "")
        if still_ours:
            change.save(delivery._replace(destination=destination))
    return still_ours
