"""A worker process: the pipeline, its loops and the metrics, started and drained together."""

import logging
import multiprocessing
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import dramatiq

from actors.pipeline import Pipeline
from actors.runtime import logs, messages
from actors.runtime.heartbeat import Heartbeat
from actors.runtime.loops import Loops
from actors.runtime.metrics_server import MetricsServer
from actors.service import Service, open_service
from actors.webhooks.sender import senders_for
from notices.channel import BROKER_QUEUES, QUEUE_OF, QUEUES, Channel
from notices.errors import HandbellError, SetupError, Unavailable
from reconcile import stranded
from reconcile.digests import Closer
from reconcile.duty import Sweep
from storage.queue import renewal

if TYPE_CHECKING:
    from actors.runtime.local_broker import LocalBroker
    from actors.runtime.rabbit_broker import RabbitBroker

log = logging.getLogger(__name__)

# How long Dramatiq's idle threads wait before they look whether to stop. A stop takes two waits.
_STOP_CHECK_MS = 250


class Lifecycle(dramatiq.Middleware):
    """Dramatiq calls these hooks under its own command and under `handbell run` alike."""

    def __init__(self, service: Service, serves_metrics: bool, has_siblings: bool = False) -> None:
        service.require_secrets()
        senders = senders_for(service)
        self.pipeline = Pipeline(service, make_broker(service))
        self.pipeline.broker.add_middleware(self)
        dead_letters, stopping = service.dead_letters(), self.pipeline.stopping
        settings = service.settings
        sweep = Sweep(settings.delivery, service.installed, dead_letters, settings.types, stopping)
        self._heartbeat = Heartbeat(self.pipeline.progress, has_siblings)
        closer = Closer(settings, service.installed)
        self._loops = Loops(self.pipeline, sweep, closer, self._heartbeat, senders)
        self._metrics = MetricsServer(service, self._heartbeat.stalled) if serves_metrics else None

        for channel, adapter in service.installed.native.items():
            renewal.note_credentials(channel, adapter.credentials_digest or "")
        self._sweep, self._has_own_broker = sweep, not service.broker_url
        self._recover_own_broker()

    def before_worker_boot(self, broker: dramatiq.Broker, worker: dramatiq.Worker) -> None:
        # A queue holds one message at a time, so with a thread each none can starve another.
        worker.worker_threads = len(messages.ALL_QUEUES)
        worker.worker_timeout = min(worker.worker_timeout, _STOP_CHECK_MS)
        self.pipeline.go_aheads.start()
        self.pipeline.acceptances.start()
        queues = _queues_of(worker)
        setups = self.pipeline.installed.setups
        self._heartbeat.setups = {c: setups[c] for c in setups if QUEUE_OF[Channel(c)] in queues}

    def after_worker_boot(self, broker: dramatiq.Broker, worker: dramatiq.Worker) -> None:
        self._loops.start(_queues_of(worker))
        if self._metrics:
            self._metrics.start()
        log.info("worker ready", extra={"queues": sorted(worker.consumers)})

    def before_worker_shutdown(self, broker: dramatiq.Broker, worker: dramatiq.Worker) -> None:
        log.info("draining")
        self._loops.stop()
        for slots in self.pipeline.slots.values():
            slots.close()

    def after_worker_shutdown(self, broker: dramatiq.Broker, worker: dramatiq.Worker) -> None:
        for slots in self.pipeline.slots.values():
            slots.drain()
        self.pipeline.go_aheads.drain()
        self.pipeline.acceptances.drain()
        with suppress(Unavailable):
            self._loops.finish()
            self._recover_own_broker()
        if self._metrics:
            self._metrics.stop()
        log.info("worker stopped")

    def _recover_own_broker(self) -> None:
        """What the in-process broker holds goes with its process, so it is queued again."""
        if self._has_own_broker:
            stranded.run_for_an_empty_broker(self._sweep)


def _queues_of(worker: dramatiq.Worker) -> list[str]:
    """`--queues` chooses among the broker's. Every worker takes the others from the database."""
    chosen = worker.consumer_whitelist or BROKER_QUEUES
    return [queue for queue in QUEUES if queue in chosen or queue not in BROKER_QUEUES]


def make_broker(service: Service) -> "LocalBroker | RabbitBroker":
    if not service.broker_url:
        from actors.runtime.local_broker import LocalBroker

        return LocalBroker()
    from actors.runtime import topology
    from actors.runtime.rabbit_broker import RabbitBroker

    with topology.declared(service.broker_url):
        return RabbitBroker(service.broker_url)


@contextmanager
def running(
    service: Service, serves_metrics: bool = True, stop_check_ms: int = _STOP_CHECK_MS
) -> Iterator[Pipeline]:
    """Runs a worker in this process. Leaving the block settles the calls in flight."""
    pipeline = Lifecycle(service, serves_metrics).pipeline
    worker = dramatiq.Worker(pipeline.broker, worker_timeout=stop_check_ms)
    worker.start()
    try:
        yield pipeline
    finally:
        worker.stop()
        pipeline.broker.close()


def boot_under_dramatiq() -> None:
    # Each of the command's processes comes through here. The first speaks for them all.
    is_first = multiprocessing.current_process().name.endswith("-1")
    try:
        logs.configure()
        lifecycle = Lifecycle(open_service(), serves_metrics=is_first, has_siblings=True)
        dramatiq.set_broker(lifecycle.pipeline.broker)
    except HandbellError as error:
        if is_first or not isinstance(error, SetupError):
            print(f"handbell: {error}", file=sys.__stderr__, flush=True)
        sys.exit(1)
