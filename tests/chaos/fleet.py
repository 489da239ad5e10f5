"""Keeps some worker processes running, as a service manager would."""

import multiprocessing
import os
import signal
import time
from contextlib import suppress

import psutil

from ..support.waiting import wait_until
from . import worker

# Dramatiq reads this on import: the milliseconds before a consumer connects again.
os.environ.setdefault("dramatiq_restart_delay", "300")
# A fork of a process that has done the imports is at work in a moment, so faults can come thick.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(
    [worker.__name__, "actors.runtime.rabbit_broker", "channels.text.twilio"]
)


class Fleet:
    def __init__(self, site, environment, clock_offset, options, freeze_seconds, dice):
        self.tripwire, self._never_armed = worker.Tripwire(), worker.Tripwire()
        self.log = site.folder / "workers.log"
        self.crashes = []  # The exit statuses of processes that nobody killed.
        self._arguments = (environment, self.log, clock_offset)
        self._sabotages = options.sabotage
        self._spares_one, self._spared = options.spare_a_worker, None
        serving = (site.environment, site.folder / "serve.log", clock_offset)
        self._callbacks = _processes.Process(target=worker.serve, args=serving)
        self._serve_log = serving[1]
        self._size, self._freeze_seconds, self._dice = options.workers, freeze_seconds, dice
        self._workers = {}  # Each with its signs of work.
        self._frozen_until = {}

    def __enter__(self):
        self._serve_log.touch()
        self._callbacks.start()
        wait_until(lambda: "serving HTTP" in self._serve_log.read_text(), what="handbell serve")
        self.tend()
        return self

    def __exit__(self, *error):
        if self._callbacks.exitcode is not None:
            self.crashes.append(self._callbacks.exitcode)
        for process in [*self._workers, self._callbacks]:
            process.kill()
            process.join()

    def tend(self):
        """Replaces the dead, and wakes those that have been frozen for long enough."""
        for process in list(self._workers):
            if process.exitcode is not None:
                del self._workers[process]
                self._frozen_until.pop(process, None)
                if process.exitcode not in (-signal.SIGKILL, worker.COULD_NOT_START):
                    self.crashes.append(process.exitcode)
            elif _is_stopped(process.pid):
                now = time.monotonic()
                if now > self._frozen_until.setdefault(process, now + self._freeze_seconds):
                    del self._frozen_until[process]
                    os.kill(process.pid, signal.SIGCONT)
        while len(self._not_spared()) < self._size:
            self._start(self.tripwire)
        if self._spares_one and self._spared not in self._workers:
            self._spared = self._start(self._never_armed)

    def process_ids(self):
        """Under the names by which their memory is reported."""
        ids = {"serve": [self._callbacks.pid]}
        if self._spared:
            ids["the spared worker"] = [self._spared.pid]
        at_work = filter(self._is_at_work, self._not_spared())
        return ids | {"the largest other worker": [one.pid for one in at_work]}

    def strike(self, number):
        """Signals one worker that is awake. Returns whether there was one."""
        awake = [one for one in self._not_spared() if one.is_alive() and not _is_stopped(one.pid)]
        # One that was killed a moment ago can be gone before its parent has said so.
        with suppress(ProcessLookupError):
            if awake:
                os.kill(self._dice.choice(awake).pid, number)
                return True
        return False

    def is_awake(self):
        return not self._frozen_until

    def is_at_work(self):
        """Every worker has started, and none is frozen."""
        return all(map(self._is_at_work, self._workers))

    def has_one_at_work(self):
        return any(map(self._is_at_work, self._workers))

    def undone_since(self, moment):
        """Each job that a worker has not done since then."""
        return [
            f"{job} (process {one.pid})"
            for one, signs in self._workers.items()
            for job in signs.not_done_since(moment)
        ]

    def _start(self, tripwire):
        signs = worker.Signs()
        arguments = (*self._arguments, tripwire, self._sabotages, signs, self._dice.random())
        process = _processes.Process(target=worker.main, args=arguments)
        process.start()
        self._workers[process] = signs
        return process

    def _not_spared(self):
        return [one for one in self._workers if one is not self._spared]

    def _is_at_work(self, one):
        return one.is_alive() and not _is_stopped(one.pid) and self._workers[one].has_any()


def _is_stopped(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_STOPPED
    except psutil.NoSuchProcess:
        return False
