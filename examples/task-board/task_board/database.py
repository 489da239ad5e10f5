"""The board's own database. Handbell never sees it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

SCHEMA = """
CREATE TABLE IF NOT EXISTS tasks (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    assignee TEXT NOT NULL
);
-- Requests that Handbell has not yet taken.
CREATE TABLE IF NOT EXISTS outbox (
    key TEXT PRIMARY KEY,
    request TEXT NOT NULL,
    refusal TEXT
);
-- What Handbell's webhooks said about each task's deliveries.
CREATE TABLE IF NOT EXISTS outcomes (
    event_id TEXT PRIMARY KEY,
    task_id TEXT NOT NULL REFERENCES tasks,
    channel TEXT NOT NULL,
    status TEXT NOT NULL,
    at TEXT NOT NULL
);
"""


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    """Commits at the end of the block, or rolls back if it raises."""
    with closing(sqlite3.connect("board.db")) as db, db:
        db.row_factory = sqlite3.Row
        yield db


def create_tables() -> None:
    with transaction() as db:
        db.executescript(SCHEMA)
