"""Counts refused callbacks with one write a second at most, however many there are."""

import logging
from contextlib import AbstractContextManager
from threading import Lock

from handbell.http.writing_behind import writing_behind
from notices.errors import Unavailable
from storage import counters

log = logging.getLogger(__name__)

_LAST_WRITE_SECONDS = 5


class RefusedCallbacks:
    def __init__(self) -> None:
        self._unwritten = 0
        self._lock = Lock()

    def add(self, count: int = 1) -> None:
        with self._lock:
            self._unwritten += count

    def writing(self) -> AbstractContextManager[None]:
        """Leaving the block writes what is left."""
        return writing_behind("callbacks", self._write, _LAST_WRITE_SECONDS)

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
