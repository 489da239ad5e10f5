"""Gathers what many threads finish at about the same time, for one write."""

import logging
import time
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread
from typing import Generic, TypeVar

log = logging.getLogger(__name__)

T = TypeVar("T")

_MOST = 500


class Batcher(Generic[T]):
    """It lingers for more after the first item, and up to `times` while more keep coming."""

    def __init__(
        self, name: str, write: Callable[[list[T]], None], linger_seconds: float, times: int = 1
    ) -> None:
        self._name, self._write = name, write
        self._linger_seconds, self._times = linger_seconds, times
        self._waiting: SimpleQueue[T | None] = SimpleQueue()
        self._thread = Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def add(self, item: T) -> None:
        self._waiting.put(item)

    def drain(self) -> None:
        """Call once nothing more will be added."""
        self._waiting.put(None)
        self._thread.join()

    def _linger(self) -> None:
        for _ in range(self._times):
            before = self._waiting.qsize()
            time.sleep(self._linger_seconds)
            if self._waiting.qsize() == before:
                return

    def _run(self) -> None:
        batch: list[T | None] = []
        while None not in batch:
            batch = [self._waiting.get()]
            self._linger()
            while len(batch) < _MOST and not self._waiting.empty():
                batch.append(self._waiting.get())
            try:
                if items := [item for item in batch if item is not None]:
                    self._write(items)
            except Exception:
                log.exception("a batch was left to the sweep", extra={"stage": self._name})
