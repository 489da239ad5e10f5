"""Counts that are written once a second on a thread of their own, so no call waits for them."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Lock, Thread

from notices.errors import Unavailable
from storage import counters
from storage.access import keys

log = logging.getLogger(__name__)

_EVERY_SECONDS = 1


class Tally:
    def __init__(
        self, name: str, write: Callable[[Counter[str]], None], last_write_seconds: float
    ) -> None:
        self._name = name
        self._write = write
        self._last_write_seconds = last_write_seconds
        self._unwritten: Counter[str] = Counter()
        self._lock = Lock()

    def add(self, what: str) -> None:
        with self._lock:
            self._unwritten[what] += 1

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Leaving the block writes what is left, and waits only so long for that."""
        stop = Event()
        thread = Thread(target=self._write_until, args=(stop,), name=self._name, daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join(self._last_write_seconds)

    def _write_until(self, stop: Event) -> None:
        while not stop.wait(_EVERY_SECONDS):
            self._flush()
        self._flush()

    def _flush(self) -> None:
        with self._lock:
            counts, self._unwritten = self._unwritten, Counter()
        if not counts:
            return
        try:
            self._write(counts)
        except Unavailable:
            with self._lock:
                self._unwritten.update(counts)
        except Exception:
            log.exception("the tally of %s could not be written", self._name)


def of_key_uses() -> Tally:
    """By the key's id."""
    return Tally("key-uses", keys.mark_used, last_write_seconds=1)


def of_refused_callbacks() -> Tally:
    """By the hook's path."""
    return Tally("refused-callbacks", _count_refused, last_write_seconds=5)


def _count_refused(by_path: Counter[str]) -> None:
    counters.count("refused_callbacks", amount=by_path.total())
