"""Polls for the receipts of texts that are sent, at growing intervals for 72 hours."""

import time
from collections.abc import Iterator

from channels.adapter import Adapter, CallFailed
from notices.backoff import doubling
from notices.delivery import Delivery
from notices.outcome import Kind
from notices.routing import Skip
from notices.status import Status
from reconcile import asking, reports
from reconcile.duty import Sweep
from storage import counters, overdue

_POLL_FOR_SECONDS = 72 * 3600
_LONGEST_INTERVAL_SECONDS = 6 * 3600


def run(sweep: Sweep, now: float) -> int:
    def next_time(delivery: Delivery) -> float | None:
        base = sweep.settings.sweep_seconds
        last = (delivery.tried_at or delivery.due_at) + _POLL_FOR_SECONDS
        later = now + doubling(base, delivery.checks + 1, _LONGEST_INTERVAL_SECONDS)
        return min(later, last) if now < last else None

    waiting = asking.take(now, Status.SENT, overdue.to_poll, next_time)
    return asking.ask(sweep, waiting, lambda adapter, group: _poll(sweep, adapter, group))


def _poll(sweep: Sweep, adapter: Adapter | Skip, deliveries: list[Delivery]) -> Iterator[int]:
    for delivery in deliveries:
        if isinstance(adapter, Skip) or not delivery.reference:
            continue
        try:
            deadline = time.monotonic() + sweep.settings.call_timeout_seconds
            report = adapter.poll(delivery.reference, deadline)
        except CallFailed as failure:
            if failure.outcome.kind is Kind.RETRY:
                return  # Rate limited or unreachable: the rest would fare no better.
            report = None
        moved = report is not None and reports.record(delivery.id, report, sweep.settings)
        if moved:
            counters.count("repairs", "receipt")
        yield int(moved)
