"""Polls for the receipts of texts that are sent, at growing intervals for 72 hours."""

import time
from collections.abc import Iterator
from functools import partial

from channels.adapter import Adapter, CallFailed
from notices import lifecycle
from notices.backoff import doubling
from notices.delivery import Delivery
from notices.errors import NotFound
from notices.outcome import Kind
from notices.routing import Skip
from notices.status import Status
from reconcile import questions, reports
from reconcile.duty import Sweep
from storage import counters
from storage.change import changing_deliveries
from storage.queue import overdue

_POLL_FOR_SECONDS = 72 * 3600
_LONGEST_INTERVAL_SECONDS = 6 * 3600


def run(sweep: Sweep, now: float) -> int:
    due = questions.take(sweep, now, Status.SENT, overdue.to_poll(now))
    return questions.ask(sweep, due, partial(_poll, sweep))


def _poll(sweep: Sweep, adapter: Adapter | Skip, deliveries: list[Delivery]) -> Iterator[int]:
    for delivery in deliveries:
        report, can_go_on = None, True
        try:
            if isinstance(adapter, Adapter) and delivery.reference:
                deadline = time.monotonic() + sweep.settings.call_timeout_seconds
                report = adapter.poll(delivery.reference, deadline)
        except CallFailed as failure:
            # If it is rate limited or unreachable, the rest would fare no better.
            can_go_on = failure.outcome.kind is not Kind.RETRY
        try:
            moved = report is not None and reports.record(delivery.id, report, sweep.settings)
        except NotFound:  # It was erased while the provider was being asked.
            moved = False
        if moved:
            counters.count("repairs", "receipt")
        else:
            _poll_later(sweep, delivery.id)
        if not can_go_on:
            return
        yield int(moved)


def _poll_later(sweep: Sweep, id: str) -> None:
    with changing_deliveries([id]) as change:
        for delivery in change.among([id], Status.SENT):
            last = (delivery.attempt.tried_at if delivery.attempt else 0) + _POLL_FOR_SECONDS
            base = sweep.settings.sweep_seconds
            wait = doubling(base, delivery.revisits + 1, _LONGEST_INTERVAL_SECONDS)
            next_at = min(change.now + wait, last) if change.now < last else None
            change.save(lifecycle.revisited(delivery, next_at))
