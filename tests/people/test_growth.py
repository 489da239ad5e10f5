"""What is done for one person reads no more rows as the history of others grows."""

import pytest

from channels.hook import Keyword
from handbell import erasure
from notices.channel import Channel
from reconcile import opt_outs
from storage import last_times
from storage.deleting import erasure_of_tenants
from storage.deleting.erasure import erase_person, holdings_of
from storage.engine import database

from .test_decision import NIGHT, PHONE, store_person

OTHERS = 400
ROWS_READ = """
    SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
    WHERE relnamespace = current_schema()::regnamespace
"""


def rows_read_by(action):
    with database.transaction():
        [(before,)] = database.rows(ROWS_READ)
        action()
        return database.rows(ROWS_READ)[0][0] - before


@pytest.mark.parametrize("store", ["postgres"], indirect=True)
def test_nothing_reads_the_history_of_others(store):
    store.configure(types={"code": {"channels": ["text"], "body": "{{ text }}", "sensitive": True}})
    store.queue_many(map(str, range(OTHERS)), type="sms", to=[{"person": "bob", "phone": PHONE}])
    store.queue(type="code", to=[{"person": "ana", "phone": PHONE}], key="k")
    opt_outs.take(Keyword(PHONE, True, "SM0"), Channel.TEXT)
    with database.transaction():
        database.execute(*(last_times.setting(f"keyword:{n}:stop:SM") for n in range(OTHERS)))

    read = {
        "quiet hours": rows_read_by(lambda: store_person(timezone="UTC", quiet_hours=NIGHT)),
        "a STOP": rows_read_by(lambda: opt_outs.take(Keyword(PHONE, True, "SM1"), Channel.TEXT)),
        "holdings": rows_read_by(lambda: holdings_of("default", "ana")),
        "an erasure": rows_read_by(lambda: erase_person("default", "ana")),
    }
    assert {name: rows for name, rows in read.items() if rows >= OTHERS} == {}


def test_erasing_a_tenant_again_reads_only_newer_requests(store, monkeypatch):
    monkeypatch.setattr(erasure_of_tenants, "_REQUESTS_A_LOOK", 2)
    for number in range(6):
        store.sql(
            "INSERT INTO requests (id, tenant, type, created_at) VALUES (?, 'globex', 'sms', 0)",
            f"req_0000{number}",
        )
    assert not erasure.erase_tenant("acme", "someone", seconds=0)["finished"]
    assert store.sweep()["erasures"] == 1

    erasure_of_tenants.begin("acme", "someone")
    assert not erasure_of_tenants.take_a_step("acme")

    store.submit(type="sms", to=[{"person": "ana"}], tenant="acme", channels=[])  # No delivery.
    assert erasure.erase_tenant("acme", "someone")["finished"]
    assert not store.sql("SELECT id FROM notices")
