"""Writes down when keys were last used, on a thread of its own, so that no call waits for it."""

import logging
from contextlib import AbstractContextManager
from threading import Lock

from handbell.http.writing_behind import writing_behind
from notices.errors import Unavailable
from storage.access import keys

log = logging.getLogger(__name__)

_LAST_WRITE_SECONDS = 1


class KeyUses:
    def __init__(self) -> None:
        self._ids: set[str] = set()
        self._lock = Lock()

    def add(self, *ids: str) -> None:
        with self._lock:
            self._ids.update(ids)

    def writing(self) -> AbstractContextManager[None]:
        """Leaving the block writes what is left."""
        return writing_behind("key-uses", self._write, _LAST_WRITE_SECONDS)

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
