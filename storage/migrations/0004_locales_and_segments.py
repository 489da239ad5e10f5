"""A recipient's locale and zone, a text's segments, and the marks in a post that are data."""

from typing import Any

STATEMENTS = """
ALTER TABLE notices ADD COLUMN locale TEXT;
ALTER TABLE notices ADD COLUMN timezone TEXT;
ALTER TABLE deliveries ADD COLUMN segments INTEGER;
ALTER TABLE words ADD COLUMN literal TEXT
"""


def up(migrator: Any, db: Any) -> None:
    for statement in STATEMENTS.split(";"):
        db.execute_sql(statement)
