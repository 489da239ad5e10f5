"""What the database itself refuses, and that the migrations build what the models describe."""

from contextlib import closing

import peewee
import psycopg2
import pytest

from notices import lifecycle
from notices.errors import SetupError
from notices.status import FINAL, Status
from storage import models
from storage.change import changing_deliveries
from storage.engine import database, schema

from .support import ANN, deliveries, stored

COLUMN_TYPES = {
    "TEXT": "text",
    "INT": "integer",
    "BIGINT": "integer",  # As SQLite must spell a key.
    "DOUBLE": "double precision",
    "BOOL": "boolean",
    "BLOB": "bytea",
}


def test_the_database_refuses_to_change_a_final_status(store):
    change = "UPDATE deliveries SET status = ?, reason = 'why' WHERE id = ?"
    for final in FINAL:
        id = store.queue()
        assert store.sql(change, final.value, id) == store.sql(change, final.value, id) == 1
        for other in set(Status) - {final}:
            with pytest.raises(peewee.IntegrityError, match="a final status cannot change"):
                store.sql(change, other.value, id)


def test_the_database_refuses_a_skip_without_a_reason(store):
    store.queue()
    for reason in (None, ""):
        with pytest.raises(peewee.IntegrityError, match="skip_has_reason"):
            store.sql("UPDATE deliveries SET status = 'skipped', reason = ?", reason)


def test_the_database_refuses_a_payload_over_8192_bytes(store):
    store.queue()
    change = "UPDATE words SET title = ?, body = ?"
    assert store.sql(change, None, "я" * 4096) == 1
    for title, body in [(None, "я" * 4096 + "a"), ("a", "я" * 4096)]:
        with pytest.raises(peewee.IntegrityError, match="payload_fits"):
            store.sql(change, title, body)


def test_the_database_refuses_work_for_the_console_or_e_mail(store):
    ids = deliveries(store.submit(type="personal", to=[ANN]))
    others = "tenant, queue, flow, lane, due_at, ready, not_before, channel, type"
    add = f"INSERT INTO work SELECT 'another', ?, {others} FROM work"
    for statement in (add, "UPDATE work SET delivery_id = ?"):
        for channel in ("console", "email"):
            with pytest.raises(peewee.IntegrityError, match="a channel that has a queue"):
                store.sql(statement, ids[channel])
    with pytest.raises(peewee.IntegrityError, match="a channel that has a queue"):
        store.sql("UPDATE work SET queue = 'mail'")
    assert store.sql(add, ids["text"]) == 1


def test_a_change_of_status_stands_or_falls_with_its_event(store):
    def cancel():
        with changing_deliveries([id]) as change:
            change.save(lifecycle.moved(change.deliveries[id], Status.CANCELLED, "withdrawn"))

    id = store.queue()
    store.sql("CREATE UNIQUE INDEX one_event_only ON events (delivery_id)")
    with pytest.raises(peewee.IntegrityError):
        cancel()
    assert (store.delivery(id).status, store.notice_status(id)) == ("queued", "routed")
    assert stored(store)["work"] == 1
    store.sql("DROP INDEX one_event_only")
    cancel()
    assert (store.events(id), store.notice_status(id)) == (["queued", "cancelled"], "no_channel")


def test_the_migrations_produce_the_models_schema(store):
    def columns(meta):
        key = {field.name for field in meta.get_primary_keys()}
        fields = meta.sorted_fields
        return {
            (one.name, COLUMN_TYPES[one.field_type], one.null, one.name in key) for one in fields
        }

    modelled = {one._meta.table_name: columns(one._meta) for one in models.Table.__subclasses__()}
    with database.connected():
        migrated = {
            table: {
                (
                    column.name,
                    column.data_type.lower().replace("blob", "bytea").replace("bigint", "integer"),
                    column.null,
                    column.primary_key,
                )
                for column in database.proxy.get_columns(table)
            }
            for table in set(database.proxy.get_tables()) - {"schema_migration"}
        }
    assert migrated == modelled


def test_a_newer_schema_is_neither_used_nor_migrated(store):
    store.sql("INSERT INTO schema_migration (name, applied) VALUES ('9999_next', '2100-01-01')")
    for step in (schema.require_current, schema.migrate):
        with pytest.raises(SetupError, match=r"9999_next.*upgrade Handbell"):
            step()


def test_migrating_a_database_that_is_in_other_use_changes_nothing_of_it(on_postgres, postgres):
    database.open_database(postgres.new_database())
    on_postgres.sql("CREATE TABLE events (theirs TEXT)")
    with pytest.raises(SetupError, match="give Handbell its own database"):
        schema.migrate()
    assert on_postgres.sql("SELECT to_regclass('requests')") == [(None,)]


def test_a_database_that_cannot_hold_every_character_is_refused(on_postgres):
    url = on_postgres.database_url + "_latin"
    with closing(psycopg2.connect(on_postgres.database_url)) as connection:
        connection.autocommit = True
        options = "ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0"
        connection.cursor().execute(f"CREATE DATABASE {url.rpartition('/')[2]} {options}")
    database.open_database(url)
    with pytest.raises(SetupError, match="UTF-8"):
        schema.migrate()
