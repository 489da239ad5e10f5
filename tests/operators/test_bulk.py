"""Bulk actions read their deliveries a batch at a time, as they go."""

from handbell import actions
from storage.reads.history import Filter


def test_bulk_actions_take_each_delivery_once_and_oldest_first_across_batches(store):
    ids = [id for tenant in "abab" for id in store.queue_many(["x"] * 160, tenant=tenant)]
    store.sql("DELETE FROM work")
    store.sql("UPDATE deliveries SET status = 'ambiguous', ticket = NULL")
    tenants = ("--tenant", "b", "--tenant", "a")
    *lines, total = store.cli("resolve", "--as", "failed", *tenants, "--yes").stdout.splitlines()
    assert ([line.split()[0] for line in lines], total) == (ids, "640 resolved.")
    retries = store.json("retry", "--room", "ops", "--reason", "resolved_by_operator", "--yes")
    assert [one["retry_of"] for one in retries] == ids
    assert {one["events"][0]["detail"] for one in retries} == {f"A retry of {id}." for id in ids}
    listed = store.json("list", "--limit", 0, *tenants)
    assert [one["id"] for one in listed][::-1] == ids + [one["id"] for one in retries]


def test_a_bulk_retry_does_not_meet_its_own_retries_if_they_fail_meanwhile(store):
    store.queue_many(["x"] * 250)
    for wanted in (Filter(tenant=("default",)), Filter(room=("ops",))):
        fail_all = "UPDATE deliveries SET status = 'failed', ticket = NULL"
        stored, met = store.sql(fail_all), 0
        for batch in actions.matching(wanted, actions.RETRYABLE):
            actions.retry_many(store.service, batch, "an operator")
            store.sql(fail_all)
            met += len(batch)
        assert met == stored
