"""The release kept a copy of the words in each delivery."""

import sqlite3
from contextlib import closing

import psycopg2

from storage.engine import database, schema

COPIES = "SELECT id, title, body FROM deliveries ORDER BY id"
SHARED = """
    SELECT deliveries.id, title, body FROM deliveries JOIN words ON words.id = words_id ORDER BY 1
"""
EVENTS = "SELECT delivery_id, number, kind, detail FROM events ORDER BY 1, 2"
ACTORS = "SELECT DISTINCT {}, operator FROM {} WHERE operator IS NOT NULL ORDER BY 1"


def test_every_delivery_keeps_its_words_its_events_and_its_operator(
    request, release, engine, tmp_path
):
    if engine == "sqlite":
        release.load_sqlite(tmp_path)
        path = tmp_path / ".handbell" / "handbell.db"
        url, connection = f"sqlite:///{path}", sqlite3.connect(path)
    else:
        url = request.getfixturevalue("postgres").new_database()
        release.load_postgres(url)
        connection = psycopg2.connect(url)
    before = []
    with closing(connection):
        for query in (COPIES, EVENTS, ACTORS.format("id", "deliveries")):
            cursor = connection.cursor()
            cursor.execute(query)
            before.append(cursor.fetchall())
    assert all(before)

    database.open_database(url)
    request.addfinalizer(database.close_database)
    schema.migrate()
    after = [database.rows(one) for one in (SHARED, EVENTS, ACTORS.format("delivery_id", "events"))]
    assert after == before

    with database.transaction():
        database.execute(("DELETE FROM requests", ()))
    for table in ("words", "deliveries", "events"):
        assert database.rows(f"SELECT count(*) FROM {table}") == [(0,)]
