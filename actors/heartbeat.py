"""Tells the other processes that this worker is alive, and keeps an eye on its siblings."""

import logging
import os
import socket

from actors.progress import STALL_SECONDS, Progress
from storage import workers
from storage.workers import HEARTBEAT_SECONDS, Worker

log = logging.getLogger(__name__)

_SILENT_BEATS = STALL_SECONDS // HEARTBEAT_SECONDS


class Heartbeat:
    def __init__(self, progress: Progress, has_siblings: bool) -> None:
        """Siblings are the processes of one `dramatiq actors`, which share one `/healthz`."""
        host = socket.gethostname()
        self.setups: dict[str, str] = {}
        self._progress = progress
        self._name = f"{host}:{os.getpid()}"
        self._command = f"{host}:{os.getppid()}" if has_siblings else self._name
        self._has_siblings = has_siblings
        self._siblings: dict[str, Worker] = {}
        # Counted in this worker's own beats, which neither an outage nor a clock step adds to.
        self._silent_beats: dict[str, int] = {}

    def beat(self) -> float:
        if stalled := self._progress.stalled():
            log.error("no progress for a minute", extra={"loops": stalled})
        workers.beat(Worker(self._name, self._command, self.setups, stalled))
        if self._has_siblings:
            self._watch({one.name: one for one in workers.of_command(self._command)})
        return HEARTBEAT_SECONDS

    def leave(self) -> None:
        workers.leave(self._name)

    def stalled(self) -> list[str]:
        """The stalled loops of this command's processes."""
        loops = set(self._progress.stalled())
        for name, beats in self._silent_beats.copy().items():
            if sibling := self._siblings.get(name):
                loops.update(["heartbeat"] if beats >= _SILENT_BEATS else sibling.stalled)
        return sorted(loops)

    def _watch(self, siblings: dict[str, Worker]) -> None:
        siblings.pop(self._name, None)
        for name, sibling in siblings.items():
            # A row that never changes was left by an earlier command that had the same process id.
            if name in self._siblings and sibling.seen_at != self._siblings[name].seen_at:
                self._silent_beats[name] = 0
            elif name in self._silent_beats:
                self._silent_beats[name] += 1
        self._siblings = siblings
