"""Steps the database's clock. The stand-in providers keep the true time."""

import time

from storage.engine import database

_EPOCH_NOW = """
    CREATE OR REPLACE FUNCTION epoch_now() RETURNS double precision LANGUAGE sql
    AS $$ SELECT date_part('epoch', clock_timestamp()) + {} $$
"""


class DatabaseClock:
    """Make it after the last `configure`. On SQLite it holds for this process alone."""

    def __init__(self, site):
        self._site, self._error = site, 0
        if not site.database_url:
            database.close_database()
            database.proxy.register_function(lambda: time.time() + self._error, "epoch_now", 0)

    def set_fast_by(self, seconds):
        self._error = seconds
        if self._site.database_url:
            self._site.sql(_EPOCH_NOW.format(float(seconds)))
