"""Which of the database's errors are outages, and which are bugs."""

import json
import sqlite3
from contextlib import closing

import peewee
import pytest

from notices.errors import Unavailable
from storage.engine import database

from ..support.waiting import wait_until


@pytest.fixture
def bare_postgres(postgres):
    database.open_database(postgres.new_database())
    yield
    database.close_database()


def raise_state(state):
    database.rows(f"DO $$ BEGIN RAISE 'MARKER is full' USING ERRCODE = '{state}'; END $$")


def test_a_faulty_query_is_no_outage(store):
    for sql in ("SELECT nothing_such FROM work", "SELECT 1 FROM nowhere", "SELEC 1", "SELECT f()"):
        with pytest.raises(peewee.DatabaseError), database.transaction():
            database.rows(sql)
    assert database.now()


def test_a_worker_logs_a_faulty_query_with_its_traceback_and_no_text(store):
    store.spawn_worker()
    store.sql("ALTER TABLE work RENAME COLUMN ready TO renamed")
    wait_until(lambda: "traceback" in store.logs())
    line = next(line for line in store.logs().splitlines() if "traceback" in line)
    assert any("/storage/" in frame for frame in json.loads(line)["traceback"])
    assert "unavailable" not in store.logs() and "column" not in store.logs()


def test_postgresql_errors_are_sorted_by_their_state(bare_postgres):
    for state, cause in {
        "40P01": "deadlock",
        "40001": "conflict",
        "55P03": "lock",
        "57014": "too long",
        "53100": "disk is full",
        "53300": "short of resources",
        "57P01": "ended the connection",
        "42501": "privilege",
    }.items():
        with pytest.raises(Unavailable, match=cause) as outage:
            raise_state(state)
        assert "MARKER" not in str(outage.value)
    for state in ("0A000", "21000", "25P02", "54000", "55000", "P0001", "XX000"):
        with pytest.raises(peewee.DatabaseError):
            raise_state(state)


def test_a_locked_sqlite_is_an_outage(embedded):
    with closing(sqlite3.connect(database.proxy.obj.database)) as other, database.connected():
        database.rows("PRAGMA busy_timeout = 1")
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(Unavailable, match="lock"):
            embedded.queue()
