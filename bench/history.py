"""Fills a database with finished deliveries, by copying one that the pipeline really made."""

import time
from contextlib import closing

import psycopg2

_SAMPLE = """
    SELECT request_id, notice_id, deliveries.id FROM deliveries
    JOIN notices ON notices.id = notice_id WHERE deliveries.status = 'delivered' LIMIT 1
"""


def multiply(url: str, copies: int) -> None:
    with closing(psycopg2.connect(url)) as connection, connection.cursor() as cursor:
        connection.autocommit = True
        cursor.execute("SET session_replication_role = replica")  # Skips foreign-key checks.
        cursor.execute(_SAMPLE)
        [(request, notice, delivery)] = cursor.fetchall()
        moment = f"({int(time.time()) - 3600 - copies} + n)"  # One a second, up to an hour ago.
        for table, key, sample in (
            ("requests", "id", request),
            ("notices", "id", notice),
            ("deliveries", "id", delivery),
            ("events", "delivery_id", delivery),
        ):
            cursor.execute(f"SELECT * FROM {table} LIMIT 0")
            values = [_value(column.name, moment) for column in cursor.description or ()]
            cursor.execute(
                f"INSERT INTO {table} SELECT {', '.join(values)}"
                f" FROM generate_series(1, {copies}) n, {table} WHERE {key} = %s",
                [sample],
            )
        # As on a database that grew slowly, with no upkeep left to fall inside a round.
        cursor.execute("VACUUM ANALYZE")
        cursor.execute("CHECKPOINT")


def _value(column: str, moment: str) -> str:
    """Copy number n gets ids, times and a reference of its own moment."""
    if column == "id" or (column.endswith("_id") and column != "words_id"):
        microseconds = f"lpad(to_hex({moment} * 1000000::bigint), 14, '0')"
        return f"split_part({column}, '_', 1) || '_' || {microseconds} || right({column}, 10)"
    if column == "at" or column.endswith("_at"):
        return f"CASE WHEN {column} IS NOT NULL THEN {moment} END"
    return f"{moment} || '.000100'" if column == "reference" else column
