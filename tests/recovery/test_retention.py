"""Old requests are deleted once they are finished, and only if the config says so."""

import time
from contextlib import contextmanager

from handbell import actions
from notices.outcome import Kind
from notices.times import timestamp
from storage import counters, last_times
from storage.change import changing_deliveries
from storage.deleting import retention
from storage.engine import database
from storage.reads import history

from ..support.waiting import wait_until
from . import crashes
from .crashes import DAY, failed

FINISHED_AT_INTAKE = {"type": "personal", "to": [{"person": "u1"}]}  # The inbox, and three skips.


def count(table):
    return database.rows(f"SELECT count(*) FROM {table}")[0][0]


def test_nothing_is_deleted_until_retention_is_set_and_has_passed(store):
    store.submit(**FINISHED_AT_INTAKE)
    store.clock.advance(1000 * DAY)
    assert store.sweep()["retention"] == 0
    store.configure(delivery={"retention_days": 1001})
    assert store.sweep()["retention"] == 0
    store.configure(delivery={"retention_days": 999})
    assert store.sweep()["retention"] == 1
    assert not any(count(table) for table in ("requests", "notices", "deliveries", "events"))
    assert last_times.get(last_times.STALE_DEAD_LETTERS) is None


def test_unfinished_and_recently_changed_work_outlives_retention(store):
    store.configure(delivery={"retention_days": 30})
    store.slack.not_member.add("C0OPS")
    store.queue("queued")
    crashes.claim(store, store.queue("sending"), lease_ends_in=100 * DAY)
    crashes.died_before_sending(store, "ambiguous")
    store.submit(**FINISHED_AT_INTAKE, send_at=timestamp(time.time() + 100 * DAY))
    one_of_two = store.submit(to=[{"room": "ops"}, {"room": "unmapped"}])
    retried, forgotten = failed(store), failed(store)
    store.sweep()
    store.clock.advance(90 * DAY)
    retry = actions.retry(store.service, retried, "an operator").delivery
    crashes.settle(store, crashes.claim(store, retry.id), Kind.ACCEPTED, reference="1.1")

    assert store.sweep()["retention"] == 1
    assert history.entry(forgotten) is None
    assert count("requests") == 6
    assert len(history.request_by_id(one_of_two["id"]).notices) == 2


def test_requests_with_many_recipients_are_deleted_a_few_at_a_time(store):
    crowd = [{"room": f"unmapped{n}"} for n in range(400)]
    store.queue_many("abc", to=crowd)
    cutoff = database.now() + 1
    assert [retention.purge_batch(cutoff) for _ in range(3)] == [2, 1, 0]


@contextmanager
def a_purge_gets_stuck_at(site, delivery_id):
    if site.database_url:
        with changing_deliveries([delivery_id]):
            yield
        return
    endless = "SELECT count(*) FROM events a, events b, events c, events d, events e"
    site.sql(f"""
        CREATE TRIGGER stuck AFTER DELETE ON deliveries WHEN OLD.id = '{delivery_id}'
        BEGIN {endless}; END
    """)
    yield
    site.sql("DROP TRIGGER stuck")


def backdate_everything(site, seconds):
    """On SQLite, another process would not see the site's clock move."""
    site.sql("UPDATE requests SET created_at = created_at - ?", seconds)
    moved = "due_at = due_at - ?, updated_at = updated_at - ?"
    site.sql(f"UPDATE deliveries SET {moved}", seconds, seconds)


def test_a_purge_killed_halfway_leaves_whole_requests_and_resumes(store):
    store.configure(delivery={"retention_days": 30})
    unfinished = store.queue()
    ids = [store.queue_many(map(str, range(100)), **FINISHED_AT_INTAKE) for _ in range(3)]
    backdate_everything(store, 90 * DAY)
    with a_purge_gets_stuck_at(store, ids[1][50]):
        purge = store.spawn("handbell", "reconcile", ready=None)
        wait_until(lambda: count("requests") < 301)
        store.kill(purge)
    left = [count(table) - 1 for table in ("requests", "notices", "deliveries", "events")]
    assert left == [200, 200, 800, 800]

    assert store.sweep()["retention"] == 200
    assert (count("requests"), store.delivery(unfinished).status) == (1, "queued")
    assert counters.totals()["repairs", "purged"] == 300
