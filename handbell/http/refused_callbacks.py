"""Counts refused callbacks with one write a second at most, however many there are."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Lock, Thread

from notices.errors import Unavailable
from storage import counters

log = logging.getLogger(__name__)

_WRITE_EVERY_SECONDS = 1
_LAST_WRITE_SECONDS = 5


class RefusedCallbacks:
    def __init__(self) -> None:
        self._unwritten = 0
        self._lock = Lock()

    def add(self, count: int = 1) -> None:
        with self._lock:
            self._unwritten += count

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Leaving the block writes what is left."""
        stop = Event()
        thread = Thread(target=self._write_until, args=[stop], name="callbacks", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join(_LAST_WRITE_SECONDS)

    def _write_until(self, stop: Event) -> None:
        while not stop.wait(_WRITE_EVERY_SECONDS):
            self._write()
        self._write()

    def _write(self) -> None:
        with self._lock:
            count, self._unwritten = self._unwritten, 0
        if not count:
            return
        try:
            counters.count("refused_callbacks", amount=count)
        except Unavailable:
            self.add(count)
        except Exception:
            log.exception("refused callbacks could not be counted")
