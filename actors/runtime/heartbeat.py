"""Tells the other processes that this worker is alive, and keeps an eye on them."""

import logging
import os
import socket
from typing import NamedTuple

from actors.runtime.progress import STALL_SECONDS, Progress
from storage import workers
from storage.workers import HEARTBEAT_SECONDS, Worker

log = logging.getLogger(__name__)

_BEATS_UNTIL_DEAD = 3
_BEATS_UNTIL_STALLED = STALL_SECONDS // HEARTBEAT_SECONDS


class _Watched(NamedTuple):
    worker: Worker
    # Counted in this worker's own beats, which neither an outage nor a clock step adds to.
    silent_beats: int = 0
    was_seen_to_beat: bool = False


class Heartbeat:
    def __init__(self, progress: Progress, has_siblings: bool) -> None:
        """Siblings are the processes of one `dramatiq actors`, which share one `/healthz`."""
        host = socket.gethostname()
        self.setups: dict[str, str] = {}
        self._progress = progress
        self._name = f"{host}:{os.getpid()}"
        self._command = f"{host}:{os.getppid()}" if has_siblings else self._name
        self._others: dict[str, _Watched] = {}

    def beat(self) -> float:
        if stalled := self._progress.stalled():
            log.error("no progress for a minute", extra={"loops": stalled})
        workers.beat(Worker(self._name, self._command, self.setups, stalled))
        others = [one for one in workers.every() if one.name != self._name]
        self._others = {one.name: self._watch(one) for one in others}
        for worker, silent_beats, _ in self._others.values():
            if silent_beats >= _BEATS_UNTIL_DEAD and worker.setups:
                workers.forget_setups(worker)
        return HEARTBEAT_SECONDS

    def leave(self) -> None:
        workers.leave(self._name)

    def stalled(self) -> list[str]:
        """The stalled loops of this command's processes."""
        loops = set(self._progress.stalled())
        for worker, silent_beats, was_seen_to_beat in self._others.values():
            # A row that never changes was left by an earlier command that had the same process id.
            if worker.command == self._command and was_seen_to_beat:
                is_silent = silent_beats >= _BEATS_UNTIL_STALLED
                loops.update(["heartbeat"] if is_silent else worker.stalled)
        return sorted(loops)

    def _watch(self, worker: Worker) -> _Watched:
        last = self._others.get(worker.name)
        if last is None:
            return _Watched(worker)
        if last.worker.seen_at != worker.seen_at:
            return _Watched(worker, was_seen_to_beat=True)
        return last._replace(worker=worker, silent_beats=last.silent_beats + 1)
