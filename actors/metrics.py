"""Prometheus metrics, read from the database at each scrape.

Every endpoint reports the whole installation, whichever process or host did the work. So take
`max` over instances, not `sum`.
"""

import logging
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from itertools import accumulate, product
from threading import Event, Thread

from prometheus_client import CollectorRegistry, Metric, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily

from actors.messages import ALL_QUEUES
from actors.service import Service
from notices.channel import QUEUE_OF, Channel
from notices.errors import Unavailable
from notices.outcome import Kind
from notices.status import FINAL, OPEN, Status
from storage import connections, counters, gauges, marks, pauses
from storage.dead_letters import DeadLetterBox

log = logging.getLogger(__name__)

_BIND_RETRY_SECONDS = 2
# Within Prometheus's timeout of 10, so that a server that hangs is not taken for a dead worker.
_SCRAPE_SECONDS = 5
_SENDING_CHANNELS = [channel.value for channel in QUEUE_OF]
_REPAIRS = (
    "lease_expired",
    "expired",
    "requeued",
    "hold_expired",
    "found",
    "absent",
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
    "hq_failures": ("HQ deliveries that failed, expired or were skipped.", {}),
    "repairs": ("What the sweep put right.", {"kind": _REPAIRS}),
    "refused_callbacks": ("Provider callbacks whose signature was wrong.", {}),
}


class Collector:
    def __init__(self, dead_letters: DeadLetterBox) -> None:
        self._dead_letters = dead_letters

    def collect(self) -> Iterator[Metric]:
        readings = {"database": _read(_from_database()), "broker": _read(self._from_broker())}
        wait(readings.values(), _SCRAPE_SECONDS)
        for source, reading in readings.items():
            found = reading.result() if reading.done() else []
            yield from found
            yield _gauge(f"{source}_up", f"Whether the {source} answered this scrape.", bool(found))

    def _from_broker(self) -> Iterator[Metric]:
        counts = dict.fromkeys(ALL_QUEUES, 0) | self._dead_letters.counts()
        yield _gauges("dead_letters", "Messages in each dead-letter queue.", "queue", counts)


def _read(metrics: Iterator[Metric]) -> Future[list[Metric]]:
    """All of a source's metrics or none. Not on an executor, whose threads would delay exit."""
    reading: Future[list[Metric]] = Future()

    def run() -> None:
        found: list[Metric] = []
        try:
            with suppress(Unavailable):
                found = list(metrics)
        finally:
            reading.set_result(found)

    Thread(target=run, name="scrape", daemon=True).start()
    return reading


def _from_database() -> Iterator[Metric]:
    totals = counters.totals()
    for name, (help, labels) in _COUNTERS.items():
        family = CounterMetricFamily(f"handbell_{name}", help, labels=list(labels))
        for values in product(*labels.values()):
            family.add_metric([str(value) for value in values], totals.get((name, *values), 0))
        yield family
    yield _latency(totals)
    yield from _open_work()
    yield from _flow_control()
    yield _gauge("workers", "Worker processes heard from lately.", len(marks.live_workers()))
    for name, mark, what in (
        ("last_sweep", marks.SWEEP, "a sweep last finished"),
        ("last_hq_failure", marks.HQ_FAILURE, "an HQ delivery last failed"),
    ):
        yield _gauge(
            f"{name}_timestamp_seconds", f"When {what}; 0 for never.", marks.get(mark) or 0
        )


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
    found = {(work.channel, work.status): work for work in gauges.open_work()}
    help = "Deliveries with no outcome yet."
    family = GaugeMetricFamily("handbell_open_deliveries", help, labels=["channel", "status"])
    for key in product(_SENDING_CHANNELS, sorted(status.value for status in OPEN)):
        family.add_metric(key, found[key].deliveries if key in found else 0)
    yield family
    for name, status, help in (
        ("oldest_due_seconds", "queued", "How long the oldest due delivery has waited."),
        ("oldest_ambiguous_seconds", "ambiguous", "The age of the oldest attempt in doubt."),
    ):
        ages = {c: work.oldest_seconds for (c, s), work in found.items() if s == status}
        yield _gauges(name, help, "channel", dict.fromkeys(_SENDING_CHANNELS, 0.0) | ages)


def _flow_control() -> Iterator[Metric]:
    held, limited = dict.fromkeys(_SENDING_CHANNELS, 0), dict.fromkeys(_SENDING_CHANNELS, 0)
    for connection in connections.held_or_waiting():
        (held if connection.held else limited)[connection.name.partition("/")[0]] += 1
    yield _gauges("held_connections", "Connections on hold.", "channel", held)
    yield _gauges("rate_limited_connections", "Connections waiting out a 429.", "channel", limited)
    current = pauses.current()
    paused = {c: sum(pause.channel in ("", c) for pause in current) for c in _SENDING_CHANNELS}
    yield _gauges("pauses", "Operators' pauses that touch the channel.", "channel", paused)


def _gauge(name: str, help: str, value: float) -> Metric:
    return GaugeMetricFamily(f"handbell_{name}", help, value)


def _gauges(name: str, help: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"handbell_{name}", help, labels=[label])
    for labelled, value in values.items():
        family.add_metric([labelled], value)
    return family


class MetricsServer:
    """Serves `/metrics`. If the port is taken it says so once, and takes it when it comes free."""

    def __init__(self, service: Service) -> None:
        self._listen = service.settings.metrics.listen
        self._registry = CollectorRegistry()
        self._registry.register(Collector(service.dead_letters()))
        self._stopping = Event()
        self._thread = Thread(target=self._serve, name="metrics", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _serve(self) -> None:
        host, port = self._listen
        warned = False
        while not self._stopping.is_set():
            try:
                server, _ = start_http_server(port, host, self._registry)
            except OSError as error:
                if not warned:
                    fields = {"listen": str(self._listen), "cause": error.strerror}
                    log.warning(
                        "the metrics port is taken or closed; still delivering", extra=fields
                    )
                warned = True
                self._stopping.wait(_BIND_RETRY_SECONDS)
            else:
                log.info("serving metrics", extra={"listen": str(self._listen)})
                self._stopping.wait()
                server.shutdown()
                server.server_close()
