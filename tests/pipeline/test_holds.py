"""Connections that are blocked, or that stop answering."""

from handbell.standins import faults
from storage import last_times
from storage.queue import connections

from ..support.waiting import wait_until
from .support import connect, numbered, posts, two_workers


def test_a_bad_token_holds_one_tenant_until_a_new_one_sends_each_message_once(servers):
    servers.configure(delivery={"sweep_seconds": 600})
    two_workers(servers)
    wait_until(lambda: last_times.get(last_times.SWEEP))
    connect(servers, "a")
    connect(servers, "b")
    servers.slack.fail(faults.Refuse("token_expired"), times=None, token="xoxb-a")
    held = servers.queue_many(numbered(40, "a"), type="chat", tenant="a")
    for id in servers.queue_many(numbered(10, "b"), type="chat", tenant="b"):
        servers.wait_for(id, "delivered")
    wait_until(lambda: servers.sql("SELECT count(*) FROM work") == [(40,)])
    [shown] = servers.json("status")[0]["held"]
    assert (shown["connection"], shown["code"]) == ("slack/a", "token_expired")
    assert "token_expired" in servers.cli("show", held[-1]).stdout
    assert {servers.delivery(id).attempts for id in held} == {0}
    assert len(posts(servers, "xoxb-a")) <= 9  # Eight slots, and a probe.

    connect(servers, "a", "xoxb-new")
    servers.wait_until_settled()
    assert sorted(servers.texts()) == sorted(numbered(40, "a") + numbered(10, "b"))


def test_a_held_connection_is_probed_with_the_least_recently_tried(store):
    store.configure(delivery={"concurrency": 1, "sweep_seconds": 600})
    store.slack.fail(faults.Refuse("invalid_auth"), times=5)
    waiting = "SELECT count(*) FROM work JOIN deliveries ON ticket = work.id AND status = 'queued'"

    def after_more_than(calls):
        """Only a delivery that is back in the backlog can be chosen."""
        wait_until(lambda: len(posts(store)) > calls)
        wait_until(lambda: store.texts() or store.sql(waiting) == [(3,)])

    with store.worker():
        wait_until(lambda: last_times.get(last_times.SWEEP))
        store.queue_many(numbered(3))
        after_more_than(0)
        while not store.texts():
            calls = len(posts(store))
            store.clock.advance(600)
            store.sweep()
            after_more_than(calls)
        store.wait_until_settled()
    calls = posts(store)
    assert [call.text for call in calls[:6]] == ["n0", "n1", "n2", "n0", "n1", "n2"]
    assert sorted(store.texts()) == numbered(3)
    assert not connections.held_or_waiting()


def test_five_unknowns_in_a_row_hold_the_connection_so_few_fall_in_doubt(store):
    store.configure(delivery={"sweep_seconds": 600})
    store.slack.fail(faults.RawAnswer(503), times=None)
    with store.worker():
        wait_until(lambda: last_times.get(last_times.SWEEP))  # So that no probe is among the calls.
        store.queue_many(numbered(100))
        [connection] = wait_until(connections.held_or_waiting)
    assert connection.held_code == "http_503"
    assert 5 <= len(posts(store)) <= 8


def test_a_worker_that_starts_with_a_new_token_lifts_the_hold(store):
    store.configure(delivery={"sweep_seconds": 600})
    store.slack.fail(faults.Refuse("token_revoked"), times=None, token="xoxb-hq")
    id = store.queue()
    with store.worker():
        wait_until(connections.held_or_waiting)
    store.environment["SLACK_BOT_TOKEN"] = "xoxb-new"
    store.configure()
    with store.worker():
        assert store.wait_for(id, "delivered").attempts == 1


def test_a_delivery_that_was_held_for_a_day_fails_with_the_connections_code(store):
    store.slack.fail(faults.Refuse("token_revoked"), times=None)
    old = store.queue("old")
    with store.worker():
        wait_until(connections.held_or_waiting)
    store.clock.advance(86401)
    young = store.queue("young")
    store.sweep()
    assert (store.delivery(old).status, store.delivery(old).reason) == ("failed", "token_revoked")
    assert store.delivery(young).status == "queued"
