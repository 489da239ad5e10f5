"""Paces and rate limits."""

import time
from collections import Counter
from itertools import pairwise

from handbell import actions
from notices.times import timestamp

from ..support.waiting import wait_until
from .support import connect, numbered, posts, two_workers


def assert_paced(calls, texts, interval):
    assert [call.text for call in calls] == texts
    assert min(after.at - before.at for before, after in pairwise(calls)) >= interval


def test_at_the_default_pace_a_backlog_leaves_in_order_and_never_in_a_burst(servers):
    servers.configure(
        channels={"hq": {"room_interval_seconds": None, "posts_per_minute": None}},
        delivery={"call_timeout_seconds": 2, "lease_seconds": 3},
    )
    workers = two_workers(servers)
    for text in numbered(3):
        servers.queue(text, tenant=text)
    wait_until(lambda: servers.slack.posts)
    workers.terminate()
    workers.wait(30)
    servers.queue_many(numbered(7)[3:])
    servers.queue_many(numbered(4, "dev"), to=[{"room": "dev"}])
    two_workers(servers)
    servers.wait_until_settled()
    assert_paced([c for c in posts(servers) if c.channel == "C0OPS"], numbered(7), 1)
    assert_paced([c for c in posts(servers) if c.channel == "C0DEV"], numbered(4, "dev"), 1)


def test_a_paced_room_goes_on_when_its_next_post_is_withdrawn_or_expires(store):
    store.configure(channels={"hq": {"room_interval_seconds": 0.1}})
    store.queue("first")
    store.queue("stale", expires_at=timestamp(time.time() - 1))
    actions.withdraw(store.submit("withdrawn")["id"])
    store.queue_many(["second", "third"])
    with store.worker():
        store.wait_until_settled()
    assert_paced(posts(store), ["first", "second", "third"], 0.1)


def test_a_pace_that_was_switched_on_after_routing_is_kept(store):
    store.queue_many(numbered(6))
    store.configure(channels={"hq": {"room_interval_seconds": 0.1}})
    with store.worker():
        store.wait_until_settled()
    calls = posts(store)
    assert sorted(call.text for call in calls) == numbered(6)
    assert min(after.at - before.at for before, after in pairwise(calls)) >= 0.1


def test_a_busy_room_does_not_keep_a_tenants_other_rooms_waiting(store):
    store.configure(channels={"slack": {"room_interval_seconds": 600}})
    connect(store, "acme")
    for n in range(10):
        store.queue_many(numbered(30), type="chat", tenant="acme", to=[{"room": f"r{n}"}])
    with store.worker():
        wait_until(lambda: len(store.slack.posts) == 10)
    assert sorted((p.channel, p.text) for p in store.slack.posts) == [
        (f"C{n}", "n0") for n in range(10)
    ]


def test_a_workspace_gets_no_more_than_its_posts_for_the_minute(servers):
    servers.configure(channels={"slack": {"posts_per_minute": 25}})
    two_workers(servers)
    for tenant in ("a", "b"):
        connect(servers, tenant)
    flood = servers.queue_many(numbered(60), type="chat", tenant="a")
    wait_until(lambda: len(posts(servers)) >= 25)
    servers.wait_for(servers.queue(type="chat", tenant="b"), "delivered")
    wait_until(lambda: servers.sql("SELECT count(*) FROM work") == [(35,)])
    assert len(posts(servers, "xoxb-a")) == 25
    assert Counter(servers.delivery(id).attempts for id in flood) == {1: 25, 0: 35}

    wait_until(lambda: not servers.sql("SELECT 1 FROM deliveries WHERE status = 'sending'"))
    servers.clock.advance(60)
    wait_until(lambda: len(posts(servers, "xoxb-a")) == 50)
