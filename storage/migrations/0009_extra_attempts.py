"""Counts the attempts that a delivery is owed because its worker died."""

from typing import Any


def up(migrator: Any, db: Any) -> None:
    db.execute_sql("ALTER TABLE deliveries ADD COLUMN extra_attempts INTEGER NOT NULL DEFAULT 0")
