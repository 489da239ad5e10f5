"""Shorthand for the tests of intake."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from notices.errors import Refusal
from storage.engine import database

from ..support.waiting import wait_until

TABLES = ("requests", "notices", "deliveries", "events", "work", "counters")
NOTHING = dict.fromkeys(TABLES, 0)
ANN = {"person": "ann", "phone": "+12025550143", "slack_user": "U0ANN"}
TOMORROW, NEXT_WEEK = "2100-01-01T09:00:00Z", "2100-01-07T09:00:00Z"


def stored(site):
    return {table: site.sql(f"SELECT count(*) FROM {table}")[0][0] for table in TABLES}


def deliveries(result):
    """The ids of a one-recipient request's deliveries, by channel."""
    [notice] = result["notices"]
    return {delivery["channel"]: delivery["id"] for delivery in notice["deliveries"]}


def at_once(*calls):
    """Runs each in a thread, from one starting line. A refusal is returned, not raised."""
    start = Barrier(len(calls))

    def run(call):
        start.wait()
        try:
            return call()
        except Refusal as refusal:
            return refusal

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(run, calls))


def wait_until_blocked(sessions):
    """Until so many PostgreSQL sessions wait for a lock."""
    sql = """SELECT count(*) FROM pg_stat_activity
             WHERE datname = current_database() AND wait_event_type = 'Lock'"""
    wait_until(lambda: database.rows(sql)[0][0] >= sessions, what="sessions to wait for a lock")


def only_line(done):
    """The one line that a command that was refused printed."""
    assert not done.stdout
    [line] = done.stderr.splitlines()
    return line
