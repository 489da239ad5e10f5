"""The threads that run beside Dramatiq's: dispatch, its wake-up call, the sweep and a heartbeat."""

import logging
import os
import socket
from collections.abc import Callable, Collection
from functools import partial
from threading import Event, Thread

from actors.pipeline import Pipeline
from reconcile import sweep
from reconcile.duty import Sweep
from storage import listener, marks

log = logging.getLogger(__name__)

_RETRY_SECONDS = 1.0
_STOP_SECONDS = 5


class Clock:
    def __init__(self, pipeline: Pipeline, sweeping: Sweep) -> None:
        self._pipeline = pipeline
        self._sweep = sweeping
        self._stopping = pipeline.stopping
        self._threads: list[Thread] = []
        self._name = f"{socket.gethostname()}:{os.getpid()}"

    def start(self, queues: Collection[str]) -> None:
        for queue in queues:
            dispatch = partial(self._pipeline.dispatch, queue)
            self._repeat("dispatch", dispatch, self._pipeline.wakers[queue])
        self._repeat("listen", self._listen)
        self._repeat("sweep", self._sweep_once)
        self._repeat("heartbeat", self._beat)

    def stop(self) -> None:
        self._stopping.set()
        self._pipeline.wake_dispatch()

    def finish(self) -> None:
        for thread in self._threads:
            thread.join(_STOP_SECONDS)
        marks.worker_has_left(self._name)

    def _listen(self) -> float:
        for queues in listener.signs_of_work(self._stopping):
            self._pipeline.wake_dispatch(queues)
        return 0

    def _sweep_once(self) -> float:
        sweep.run_once(self._sweep)
        return self._sweep.settings.sweep_seconds

    def _beat(self) -> float:
        marks.worker_is_alive(self._name)
        return marks.HEARTBEAT_SECONDS

    def _repeat(self, stage: str, step: Callable[[], float], waker: Event | None = None) -> None:
        """`step` returns the seconds until it should run again."""

        def loop() -> None:
            failures = 0
            while True:
                if waker:
                    waker.clear()
                if self._stopping.is_set():
                    return
                try:
                    (waker or self._stopping).wait(step())
                    failures = 0
                except Exception:
                    if failures % 30 == 0:
                        log.exception("failed; trying again", extra={"stage": stage})
                    failures += 1
                    self._stopping.wait(_RETRY_SECONDS)

        thread = Thread(target=loop, name=stage, daemon=True)
        self._threads.append(thread)
        thread.start()
