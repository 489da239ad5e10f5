"""A worker of the old version must not be left running on the new schema."""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from ..support.waiting import wait_until


@pytest.fixture
def engine():
    return "sqlite"


def test_migrating_is_refused_while_an_old_worker_beats(embedded, release):
    home = release.install(embedded)
    release.load_sqlite(home)

    def beat():
        with closing(sqlite3.connect(home / ".handbell" / "handbell.db", timeout=30)) as old, old:
            old.execute("REPLACE INTO marks VALUES ('worker:host:1', ?)", [time.time()])

    beat()
    with ThreadPoolExecutor(1) as pool:
        status = pool.submit(embedded.cli, "status", exit=1)
        wait_until(lambda: beat() or status.done())
    assert "a worker of an earlier version is running" in status.result().stderr
