"""The threads beside Dramatiq's: dispatch, digests, webhooks, the sweep and a heartbeat."""

import logging
import time
from collections.abc import Callable, Collection
from functools import partial
from threading import Event, Thread

from actors.pipeline import Pipeline
from actors.runtime.heartbeat import Heartbeat
from actors.webhooks.sender import Sender
from notices import lease
from notices.channel import BROKER_QUEUES, QUEUE_OF, Channel
from notices.errors import Unavailable
from reconcile import sweep
from reconcile.digests import Closer
from reconcile.duty import DUTY_SECONDS, Sweep
from storage.engine import listener
from storage.steady_clock import Ticker

log = logging.getLogger(__name__)

_RETRY_SECONDS = 1.0
_LOG_EVERY_SECONDS = 30
_STOP_SECONDS = 5
_WINDOW_CHECK_SECONDS = 1.0


class Loops:
    def __init__(
        self,
        pipeline: Pipeline,
        sweeping: Sweep,
        closer: Closer,
        heartbeat: Heartbeat,
        senders: list[Sender],
    ) -> None:
        self._pipeline = pipeline
        self._sweep = sweeping
        self._closer = closer
        self._heartbeat = heartbeat
        self._senders = senders
        self._rounds = sweep.Rounds(sweeping)
        self._ticker = Ticker(lease.longest_tick(pipeline.settings))
        self._stopping = pipeline.stopping
        self._threads: list[Thread] = []

    def start(self, queues: Collection[str]) -> None:
        installed = {QUEUE_OF[Channel(name)] for name in self._pipeline.installed.setups}
        for queue in queues:
            # With no adapter here there is only work to skip or pass on, which is in no hurry.
            is_woken = queue in BROKER_QUEUES or queue in installed
            waker = self._pipeline.wakers.by_queue[queue] if is_woken else None
            self._repeat("dispatch", partial(self._pipeline.dispatch, queue), waker)
        self._repeat("listen", self._listen)
        self._repeat("heartbeat", self._heartbeat.beat)
        self._repeat("steady clock", self._tick)
        self._repeat("digests", self._close_windows, longest_step=2 * DUTY_SECONDS)
        for sender in self._senders:
            self._repeat(f"webhook: {sender.name}", sender.step)
        # A thread each, so that a duty that is slow or failing delays no other.
        for duty in sweep.DUTIES:
            self._repeat(
                f"sweep: {duty}",
                partial(self._do, duty),
                longest_step=self._sweep.longest_duty_seconds,
                retry_after=self._sweep.settings.sweep_seconds,
            )

    def stop(self) -> None:
        self._stopping.set()
        self._pipeline.wakers.wake()

    def finish(self) -> None:
        ends = time.monotonic() + _STOP_SECONDS
        for thread in self._threads:
            thread.join(max(ends - time.monotonic(), 0))
        for sender in self._senders:
            sender.finish()
        self._heartbeat.leave()

    def _listen(self) -> float:
        for queues in listener.signs_of_work(self._stopping):
            self._pipeline.progress.rest()  # Silence here is no fault: there may be no work.
            self._pipeline.wakers.wake(queues)
        return 0

    def _tick(self) -> float:
        self._ticker.tick()
        return lease.tick_seconds(self._pipeline.settings)

    def _close_windows(self) -> float:
        self._closer.close_due(self._sweep.time_allowed())
        has_digests = any(one.digest for one in self._closer.settings.types.values())
        sweep_seconds = self._sweep.settings.sweep_seconds
        return min(_WINDOW_CHECK_SECONDS, sweep_seconds) if has_digests else sweep_seconds

    def _do(self, duty: str) -> float:
        next_at = time.monotonic() + self._sweep.settings.sweep_seconds
        self._rounds.run(duty)
        return max(next_at - time.monotonic(), self._sweep.settings.sweep_seconds / 2)

    def _repeat(
        self,
        name: str,
        step: Callable[[], float],
        waker: Event | None = None,
        longest_step: float = 0,
        retry_after: float = _RETRY_SECONDS,
    ) -> None:
        """`step` returns the seconds until it should run again."""
        report = partial(self._pipeline.progress.report, name)

        def loop() -> None:
            logs_from, progress_due = 0.0, time.monotonic()
            report(longest_step)
            while True:
                if waker:
                    waker.clear()
                if self._stopping.is_set():
                    return self._pipeline.progress.rest()
                try:
                    wait = step()
                except Exception as error:
                    if time.monotonic() >= logs_from:
                        logs_from = time.monotonic() + _LOG_EVERY_SECONDS
                        log.exception("failed; trying again", extra={"stage": name})
                    # A call that an outage ended is progress: a restart would not help.
                    if isinstance(error, Unavailable):
                        progress_due = time.monotonic() + retry_after
                        report(retry_after + longest_step)
                    else:
                        report(progress_due - time.monotonic())
                    self._stopping.wait(retry_after)
                else:
                    logs_from, progress_due = 0, time.monotonic() + wait
                    report(wait + longest_step)
                    (waker or self._stopping).wait(wait)

        thread = Thread(target=loop, name=name, daemon=True)
        self._threads.append(thread)
        thread.start()
