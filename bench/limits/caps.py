"""Watches the process under test, and kills it if it runs away."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread
from typing import NamedTuple

import psutil

from bench.installation import Process
from bench.lab import megabytes

MOST_SECONDS = 120
MOST_MEGABYTES = 1000

_SAMPLE_SECONDS = 0.01


class Trial(NamedTuple):
    seconds: float
    peak_mb: float
    outcome: str
    was_stopped: bool


class Caps:
    """One allowance of time and memory. Processes that are watched one after another share it."""

    def __init__(self, most_seconds: float = MOST_SECONDS) -> None:
        self.most_seconds = most_seconds
        self.seconds = 0.0
        self.peak_mb = 0.0
        self.reached: str | None = None

    @contextmanager
    def watching(self, process: Process) -> Iterator[None]:
        began_at, is_over = time.monotonic(), Event()
        deadline = began_at + self.most_seconds - self.seconds
        watcher = Thread(target=self._watch, args=(process, deadline, is_over))
        watcher.start()
        try:
            yield
        finally:
            self.seconds += time.monotonic() - began_at
            is_over.set()
            watcher.join()

    def wait_for(self, command: Process) -> None:
        with self.watching(command):
            command.wait()
        if not self.reached:
            command.require_success()

    def trial(self, outcome: str, seconds: float | None = None) -> Trial:
        if self.reached:
            outcome = f"STOPPED at the cap of {self.reached}; {outcome}"
        return Trial(seconds or self.seconds, self.peak_mb, outcome, bool(self.reached))

    def _watch(self, process: Process, deadline: float, is_over: Event) -> None:
        watched = psutil.Process(process.pid)
        while True:
            self.peak_mb = max(self.peak_mb, megabytes(watched))
            if self.peak_mb > MOST_MEGABYTES:
                self.reached = f"{MOST_MEGABYTES:,} MB"
            elif time.monotonic() > deadline:
                self.reached = f"{self.most_seconds} s"
            if self.reached:
                process.kill_group()
                return
            if is_over.wait(_SAMPLE_SECONDS):
                return


def share_of(full_size: int, share: float) -> int:
    return max(round(full_size * share), 1)
