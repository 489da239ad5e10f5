"""Prometheus metrics, read from the database at each scrape.

Every endpoint reports the whole installation, whichever process or host did the work. So take
`max` over instances, not `sum`.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import accumulate, product
from threading import Thread

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily

from actors.runtime.messages import ALL_QUEUES
from actors.service import Service
from channels.catalog import DECLARATIONS
from channels.hook import PasswordHook
from notices.channel import QUEUE_OF, Channel, owner_of
from notices.errors import Unavailable
from notices.outcome import Kind
from notices.status import FINAL, OPEN, Status
from notices.terms import Priority
from notices.webhook import WebhookSettings
from reconcile import unwanted
from storage import counters, last_times, restores, suppressions, workers
from storage.engine import database
from storage.queue import connections, daily_segments, exhausted, pauses
from storage.reads import gauges
from storage.webhooks import standing

# Within Prometheus's timeout of 10, so that a server that hangs is not taken for a dead worker.
_SCRAPE_SECONDS = 5
_SENDING_CHANNELS = [channel.value for channel in QUEUE_OF]
_HEARING_CHANNELS = [
    channel
    for channel, one in DECLARATIONS.items()
    if any(isinstance(hook, PasswordHook) for hook in one.hooks)
]
_REPAIRS = (
    "lease_expired",
    "expired",
    "requeued",
    "hold_expired",
    "found",
    "absent",
    "sent_again",
    "receipt",
    "purged",
)

# Each: its help, and its labels with their values. Every series is there at 0 from the start,
# or Prometheus would not see its first increase.
_COUNTERS: dict[str, tuple[str, dict[str, Iterable[str]]]] = {
    "deliveries": (
        "Deliveries that reached sent or a final status.",
        {"channel": list(Channel), "status": sorted({*FINAL, Status.SENT})},
    ),
    "attempts": (
        "Provider calls whose outcome was recorded.",
        {"channel": _SENDING_CHANNELS, "outcome": sorted(set(Kind) - {Kind.UNSTARTED})},
    ),
    "sends": (
        "Deliveries that a provider call ended, as sent, delivered or failed.",
        {"channel": _SENDING_CHANNELS, "priority": list(Priority)},
    ),
    "hq_failures": ("HQ deliveries that failed, expired or were skipped.", {}),
    "repairs": ("What the sweep put right.", {"kind": _REPAIRS}),
    "refused_callbacks": ("Provider callbacks refused for their signature, password or size.", {}),
    "unmatched_reports": (
        "Calls to a hook that held no report on a known attempt.",
        {"channel": _HEARING_CHANNELS},
    ),
    "complaints": (
        "Messages that their recipients marked as spam.",
        {"channel": _HEARING_CHANNELS},
    ),
}


class Collector:
    def __init__(self, service: Service, stalled: Callable[[], list[str]]) -> None:
        self._service = service
        self._stalled = stalled

    def collect(self) -> Iterator[Metric]:
        help = "Loops of this endpoint's own processes with no progress for a minute."
        yield _gauge("stalled_loops", help, len(self._stalled()))
        readings = {
            "database": _Reading(_from_database(self._service), database.require_writable),
            "broker": _Reading(self._from_broker(), self._service.require_publishable),
        }
        ends = time.monotonic() + _SCRAPE_SECONDS
        for source, reading in readings.items():
            reading.join(max(ends - time.monotonic(), 0))
            yield from reading.metrics
            yield _gauge(f"{source}_up", f"Whether the {source} takes writes.", reading.is_up)

    def _from_broker(self) -> Iterator[Metric]:
        counts = dict.fromkeys(ALL_QUEUES, 0) | self._service.dead_letters().counts()
        yield _gauges("dead_letters", "Messages in each dead-letter queue.", "queue", counts)


class _Reading(Thread):
    """All of a server's metrics or none, and then whether it can do its job."""

    def __init__(self, metrics: Iterator[Metric], probe: Callable[[], None]) -> None:
        super().__init__(name="scrape", daemon=True)
        self.metrics: list[Metric] = []
        self.is_up = False
        self._unread, self._probe = metrics, probe
        self.start()

    def run(self) -> None:
        with suppress(Unavailable):
            self.metrics = list(self._unread)
            self._probe()
            self.is_up = True


def _from_database(service: Service) -> Iterator[Metric]:
    totals = counters.totals()
    for name, (help, labels) in _COUNTERS.items():
        family = CounterMetricFamily(f"handbell_{name}", help, labels=list(labels))
        for values in product(*labels.values()):
            family.add_metric([str(value) for value in values], totals.get((name, *values), 0))
        yield family
    yield _latency(totals)
    yield from _open_work()
    yield from _flow_control()
    yield _sender_faults()
    yield from _webhooks(service.settings.webhooks, totals)
    help = "Exhausted deliveries that wait for an operator, on queues that have no dead letters."
    waiting = exhausted.counts(unwanted.exhausted(service.installed))
    yield _gauges("exhausted_deliveries", help, "queue", waiting)
    yield _gauges("suppressions", "Suppressions in force.", "cause", suppressions.counts())
    live = workers.live()
    yield _gauge("workers", "Worker processes heard from lately.", len(live))
    stalled = sum(bool(worker.stalled) for worker in live)
    yield _gauge("stalled_workers", "Workers that report a loop with no progress.", stalled)
    is_restored = restores.noticed_at() is not None
    yield _gauge("restored", "Whether a restore waits for `handbell restored`.", is_restored)
    for name, mark, what in (
        ("last_sweep", last_times.SWEEP, "a sweep last finished"),
        ("last_hq_failure", last_times.HQ_FAILURE, "an HQ delivery last failed"),
    ):
        yield _gauge(
            f"{name}_timestamp_seconds", f"When {what}; 0 for never.", last_times.get(mark) or 0
        )


def _webhooks(
    webhooks: Mapping[str, WebhookSettings], totals: dict[tuple[str, ...], float]
) -> Iterator[Metric]:
    lags = {name: standing.read(name, one.events).lag_seconds for name, one in webhooks.items()}
    lags = lags or {"": 0.0}  # With no webhook, the series are there at 0 all the same.
    help = "The age of the oldest event that the webhook's endpoint has yet to accept."
    yield _gauges("webhook_lag_seconds", help, "webhook", lags)
    help = "Events that failed for three days, or were deleted before they were accepted."
    family = CounterMetricFamily(f"handbell_{standing.GIVEN_UP}", help, labels=["webhook"])
    for name in lags:
        family.add_metric([name], totals.get((standing.GIVEN_UP, name), 0))
    yield family


def _sender_faults() -> Metric:
    family = GaugeMetricFamily(
        "handbell_last_sender_fault_timestamp_seconds",
        "When a receipt last said that the account or the sender is at fault.",
        labels=["channel", "code"],
    )
    # With none so far, the series is there at 0 all the same.
    for name, at in (last_times.starting_with(last_times.SENDER_FAULT) or {":": 0.0}).items():
        family.add_metric(name.split(":", 1), at)
    return family


def _latency(totals: dict[tuple[str, ...], float]) -> Metric:
    help = "From first due to the provider's acceptance."
    family = HistogramMetricFamily("handbell_delivery_latency_seconds", help, labels=["channel"])
    bounds = [*(str(float(bound)) for bound in counters.LATENCY_BUCKETS), "+Inf"]
    for channel in _SENDING_CHANNELS:
        counts = (totals.get(("latency_bucket", channel, str(n)), 0) for n in range(len(bounds)))
        buckets = list(zip(bounds, accumulate(counts), strict=True))
        family.add_metric([channel], buckets, totals.get(("latency_sum", channel), 0))
    return family


def _open_work() -> Iterator[Metric]:
    found = gauges.open_work()
    help = "Deliveries with no outcome yet."
    family = GaugeMetricFamily("handbell_open_deliveries", help, labels=["channel", "status"])
    for key in product(_SENDING_CHANNELS, sorted(status.value for status in OPEN)):
        family.add_metric(key, sum(w.deliveries for w in found if (w.channel, w.status) == key))
    yield family
    for name, status, help in (
        ("oldest_due_seconds", "queued", "How long the oldest due delivery has waited."),
        ("oldest_ambiguous_seconds", "ambiguous", "The age of the oldest attempt in doubt."),
    ):
        ages = gauges.oldest_by_channel(found, status)
        yield _gauges(name, help, "channel", dict.fromkeys(_SENDING_CHANNELS, 0.0) | ages)
    yield from _by_priority([work for work in found if work.status == Status.QUEUED])


def _by_priority(queued: list[gauges.OpenWork]) -> Iterator[Metric]:
    found = {(work.channel, work.priority): work for work in queued}
    labels = ["channel", "priority"]
    help = "Queued deliveries of each priority."
    counts = GaugeMetricFamily("handbell_queued_deliveries", help, labels=labels)
    help = "How long the oldest due delivery of each priority has waited."
    ages = GaugeMetricFamily("handbell_oldest_due_by_priority_seconds", help, labels=labels)
    for channel, priority in product(_SENDING_CHANNELS, Priority):
        work = found.get((channel, priority))
        counts.add_metric([channel, priority.value], work.deliveries if work else 0)
        ages.add_metric([channel, priority.value], work.oldest_seconds if work else 0)
    yield from (counts, ages)


def _flow_control() -> Iterator[Metric]:
    held, limited = dict.fromkeys(_SENDING_CHANNELS, 0), dict.fromkeys(_SENDING_CHANNELS, 0)
    for connection in connections.held_or_waiting():
        (held if connection.held else limited)[owner_of(connection.name)[0]] += 1
    yield _gauges("held_connections", "Connections on hold.", "channel", held)
    yield _gauges("rate_limited_connections", "Connections waiting out a 429.", "channel", limited)
    current = pauses.current()
    paused = {c: sum(pause.channel in ("", c) for pause in current) for c in _SENDING_CHANNELS}
    yield _gauges("pauses", "Operators' pauses that touch the channel.", "channel", paused)
    help = "Tenants that have had a text skipped or put off today for their daily limit."
    yield _gauge("tenants_at_daily_limit", help, len(daily_segments.at_their_limit()))


def _gauge(name: str, help: str, value: float) -> Metric:
    return GaugeMetricFamily(f"handbell_{name}", help, value)


def _gauges(name: str, help: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"handbell_{name}", help, labels=[label])
    for labelled, value in values.items():
        family.add_metric([labelled], value)
    return family
