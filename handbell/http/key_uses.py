"""Writes down when keys were last used, on a thread of its own, so that no call waits for it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Lock, Thread

from notices.errors import Unavailable
from storage.access import keys

log = logging.getLogger(__name__)

_LOOK_EVERY_SECONDS = 1
_LAST_WRITE_SECONDS = 1


class KeyUses:
    def __init__(self) -> None:
        self._ids: set[str] = set()
        self._lock = Lock()

    def add(self, *ids: str) -> None:
        with self._lock:
            self._ids.update(ids)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Leaving the block writes what is left."""
        stop = Event()
        thread = Thread(target=self._write_until, args=[stop], name="key-uses", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join(_LAST_WRITE_SECONDS)

    def _write_until(self, stop: Event) -> None:
        while not stop.wait(_LOOK_EVERY_SECONDS):
            self._write()
        self._write()

    def _write(self) -> None:
        with self._lock:
            ids, self._ids = self._ids, set()
        if not ids:
            return
        try:
            keys.mark_used(ids)
        except Unavailable:
            self.add(*ids)
        except Exception:
            log.exception("the use of keys could not be recorded")
