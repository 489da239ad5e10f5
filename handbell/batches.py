"""Shows and withdraws batches. The command line, HTTP and the pages all come through here."""

import time
from contextlib import suppress

from handbell import answers
from notices.errors import NotFound, Unavailable
from notices.times import timestamp
from notices.validation import quoted
from storage.batching import batch_counts, batches

_SECONDS_OF_CANCELLING = 0.15


def show(tenant: str, name: str) -> answers.Batch:
    batch = _found(tenant, name)
    counts = batch_counts.read(tenant, name)
    deliveries: dict[str, dict[str, int]] = {}
    reasons: list[answers.BatchReason] = []
    for channel, status, reason, count in counts.deliveries:
        by_status = deliveries.setdefault(channel, {})
        by_status[status] = by_status.get(status, 0) + count
        if reason:
            reasons.append({"channel": channel, "status": status, "reason": reason, "count": count})
    return {
        "name": name,
        "withdrawn": batch.withdrawn_at is not None,
        "notices": counts.notices,
        "deliveries": deliveries,
        "tenant": tenant,
        "type": batch.type,
        "created_at": timestamp(batch.created_at),
        "withdrawn_at": timestamp(batch.withdrawn_at),
        "reasons": sorted(reasons, key=lambda one: -one["count"]),
    }


def withdraw(tenant: str, name: str, operator: str | None) -> answers.Batch:
    """Stops its sends at once. The sweep cancels whatever there is no time for here.

    `operator` is None where a tenant withdraws its own batch.
    """
    _found(tenant, name)
    batches.withdraw(tenant, name, operator)
    ends = time.monotonic() + _SECONDS_OF_CANCELLING
    with suppress(Unavailable):
        batches.withdraw_notices(tenant, name, lambda: time.monotonic() < ends)
    return show(tenant, name)


def _found(tenant: str, name: str) -> batches.Batch:
    if batch := batches.get(tenant, name):
        return batch
    raise NotFound(f"the tenant {quoted(tenant)} has no batch named {quoted(name)}")
