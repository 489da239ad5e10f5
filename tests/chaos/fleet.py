"""Keeps some worker processes running, as a service manager would."""

import multiprocessing
import os
import signal
import time

import psutil

from . import worker

# A fork of a process that has done the imports is at work in a moment, so faults can come thick.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload([worker.__name__, "actors.rabbit_broker", "channels.twilio"])


class Fleet:
    def __init__(self, site, size, freeze_seconds, sabotage, dice):
        self.tripwire = worker.Tripwire()
        self.log = site.folder / "workers.log"
        self.crashes = []  # The exit statuses of workers that nobody killed.
        self._arguments = (site.environment, self.log, self.tripwire, sabotage)
        self._size, self._freeze_seconds, self._dice = size, freeze_seconds, dice
        self._workers = []
        self._frozen_until = {}

    def __enter__(self):
        self.tend()
        return self

    def __exit__(self, *error):
        for process in self._workers:
            process.kill()
            process.join()

    def tend(self):
        """Replaces the dead, and wakes those that have been frozen for long enough."""
        for process in list(self._workers):
            if process.exitcode is not None:
                self._workers.remove(process)
                if process.exitcode not in (-signal.SIGKILL, worker.COULD_NOT_START):
                    self.crashes.append(process.exitcode)
            elif _is_stopped(process.pid):
                now = time.monotonic()
                if now > self._frozen_until.setdefault(process, now + self._freeze_seconds):
                    del self._frozen_until[process]
                    os.kill(process.pid, signal.SIGCONT)
        while len(self._workers) < self._size:
            arguments = (*self._arguments, self._dice.random())
            self._workers.append(_processes.Process(target=worker.main, args=arguments))
            self._workers[-1].start()

    def strike(self, number):
        """Signals one worker that is awake. Returns whether there was one."""
        awake = [one for one in self._workers if one.is_alive() and not _is_stopped(one.pid)]
        if awake:
            os.kill(self._dice.choice(awake).pid, number)
        return bool(awake)

    def is_awake(self):
        return not self._frozen_until


def _is_stopped(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_STOPPED
    except psutil.NoSuchProcess:
        return False
