"""An installation's time, which a test can move on or set. It keeps running from there.

On PostgreSQL every process sees it. On SQLite only the test's own does, with any worker or server
in it. Timeouts and sleeps stay real, so a running worker notices a move within a second or so.
"""

import time
from datetime import datetime

from storage.engine import database

_EPOCH_NOW = """
    CREATE OR REPLACE FUNCTION epoch_now() RETURNS double precision LANGUAGE sql
    AS $$ SELECT date_part('epoch', clock_timestamp()) + {} $$
"""


class Clock:
    def __init__(self, site):
        self._site = site
        self._moved = 0.0
        self._error = 0.0

    def attach(self):
        """After the database is opened, and before any connection is made to it."""
        if not self._site.database_url:
            database.proxy.register_function(lambda: self.now() + self._error, "epoch_now", 0)

    def now(self):
        return time.time() + self._moved

    def advance(self, seconds):
        """Time passes: for the database, for leases on the steady clock, and for Slack."""
        self._site.slack.clock_skew += seconds
        with database.transaction():
            self._moved += seconds
            self._tell_postgres()
            let_workers_run(self._site, max(seconds, 0))

    def set(self, moment):
        """To a datetime with a zone, or seconds since 1970. The steady clock never goes back."""
        if isinstance(moment, datetime):
            assert moment.tzinfo, "a moment needs a time zone"
            moment = moment.timestamp()
        self.advance(moment - self.now())

    def set_fast_by(self, seconds):
        """No time passes: the database's clock alone is wrong by this much."""
        self._error = seconds
        self._tell_postgres()

    def _tell_postgres(self):
        if self._site.database_url:
            self._site.sql(_EPOCH_NOW.format(self._moved + self._error))


def let_workers_run(site, seconds):
    """Moves the steady clock alone, which every process sees on either database."""
    site.sql("UPDATE steady_clock SET seconds = seconds + ?", seconds)


def skip_to_revisits(site):
    """Time passes until the sweep is due to look again at every delivery that it has put off."""
    [(latest,)] = site.sql("SELECT max(revisit_at) FROM deliveries")
    site.clock.set(max(latest or 0, site.clock.now()))


def expire(site, *ids):
    """These deliveries are past their expiry, while no time passes for the others."""
    for id in ids:
        site.sql("UPDATE deliveries SET expires_at = epoch_now() WHERE id = ?", id)
