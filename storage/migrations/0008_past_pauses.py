"""Keeps the pauses that have been lifted."""

from typing import Any

from peewee import PostgresqlDatabase

TABLE = """
CREATE TABLE past_pauses (
    tenant {name} NOT NULL,
    channel {name} NOT NULL,
    operator TEXT NOT NULL,
    since DOUBLE PRECISION NOT NULL,
    lifted_at DOUBLE PRECISION NOT NULL,
    lifted_by TEXT,
    PRIMARY KEY (tenant, channel, since)
)
"""


def up(migrator: Any, db: Any) -> None:
    name = 'TEXT COLLATE "C"' if isinstance(db, PostgresqlDatabase) else "TEXT"
    db.execute_sql(TABLE.format(name=name))
