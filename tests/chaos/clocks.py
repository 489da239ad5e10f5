"""Clocks that can be stepped. The stand-ins and the harness itself keep the true time."""

import multiprocessing
import time
from contextlib import suppress

from notices.errors import Unavailable
from storage.engine import database

_EPOCH_NOW = """
    CREATE OR REPLACE FUNCTION epoch_now() RETURNS double precision LANGUAGE sql
    AS $$ SELECT date_part('epoch', clock_timestamp()) + ({:f})::float8 $$
"""


class Clock:
    def __init__(self, set_offset):
        self.is_right = True
        self._set_offset = set_offset
        self._right_at = None

    def step(self, seconds):
        self._set_offset(seconds)
        self.is_right = False

    def put_right_in(self, seconds):
        self._right_at = time.monotonic() + seconds

    def tend(self):
        if self._right_at and time.monotonic() > self._right_at:
            with suppress(Unavailable):  # Then once the database is back.
                self._set_offset(0)
                self.is_right, self._right_at = True, None


class Clocks:
    """SQLite's clock is its host's, so on the embedded back end the two are one."""

    def __init__(self, site):
        self.host_offset = offset = multiprocessing.RawValue("d", 0)
        self.workers = self.database = Clock(lambda seconds: setattr(offset, "value", seconds))
        if database.is_postgres():
            self.database = Clock(lambda seconds: site.sql(_EPOCH_NOW.format(seconds)))
        else:  # For the intake that runs in this process.
            database.close_database()
            database.proxy.obj.register_function(lambda: time.time() + offset.value, "epoch_now", 0)

    def tend(self):
        self.workers.tend()
        self.database.tend()

    def are_right(self):
        return self.workers.is_right and self.database.is_right


def follow(offset):
    """Makes this process's wall clock run ahead by a shared number of seconds."""
    true_time, true_time_ns = time.time, time.time_ns
    time.time = lambda: true_time() + offset.value
    time.time_ns = lambda: true_time_ns() + int(offset.value * 1e9)
