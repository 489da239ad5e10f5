"""Paces, rate limits, holds, fairness and pauses."""

import time
from collections import Counter
from email.utils import formatdate
from itertools import pairwise

import pytest

from handbell import actions, tenants
from handbell.standins import faults
from handbell.views import timestamp
from storage import connections, history

from ..support.waiting import wait_until


def two_workers(site):
    return site.spawn("dramatiq", "actors", "-p", 2, times=2)


def connect(site, tenant, token=None):
    rooms = {"ops": "C0OPS", **{f"r{n}": f"C{n}" for n in range(10)}}
    given = {"token": token or f"xoxb-{tenant}", "rooms": rooms}
    tenants.connect_slack(site.service, tenant, given)


def posts(site, token=None):
    calls = [call for call in site.slack.calls if call.method == "chat.postMessage"]
    return [call for call in calls if token in (None, call.token)]


def numbered(count, prefix="n"):
    return [f"{prefix}{n}" for n in range(count)]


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

    servers.sql("UPDATE connections SET starts = '[]'")  # The minute passes.
    wait_until(lambda: len(posts(servers, "xoxb-a")) == 50)


def test_a_429_stops_every_worker_for_the_wait_and_costs_only_its_own_attempt(servers):
    two_workers(servers)
    servers.slack.fail(faults.RateLimit("2"), times=10)
    ids = servers.queue_many(numbered(100))
    servers.wait_until_settled()
    assert sorted(servers.texts()) == sorted(numbered(100))
    assert sum(servers.delivery(id).attempts for id in ids) == 110

    # Calls that were claimed before the 429 came back cannot be recalled. None is claimed after.
    events = [event for id in ids for event in history.events(id)]
    limits = [event.at for event in events if event.detail == "ratelimited"]
    claims = [event.at for event in events if event.kind == "sending"]
    assert len(limits) == 10
    assert not [at for at in claims for limit in limits if limit + 0.5 < at < limit + 2]
    refused = [call for call in posts(servers) if call.status == 429]
    assert len([call for call in posts(servers) if call.at < refused[0].at + 2]) <= 8


@pytest.mark.parametrize(
    ("header", "low", "high"),
    [(None, 80, 120), ("-5", 80, 120), ("junk", 80, 120), ("nan", 80, 120), ("date", 295, 301)],
)
def test_an_unusable_retry_after_falls_back_on_the_back_off(embedded, header, low, high):
    embedded.configure(delivery={"retry_base_seconds": 100, "retry_cap_seconds": 100})
    header = formatdate(time.time() + 300, usegmt=True) if header == "date" else header
    embedded.slack.fail(faults.RateLimit(header))
    id = embedded.queue()
    with embedded.worker():
        [connection] = wait_until(connections.held_or_waiting)
    assert low <= connection.resume_at - history.events(id)[-1].at <= high
    assert embedded.json("status")[0]["rate_limited"][0]["connection"] == "hq"


def test_a_bad_token_holds_one_tenant_until_a_new_one_sends_each_message_once(servers):
    servers.configure(delivery={"sweep_seconds": 600})
    two_workers(servers)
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
    assert len(posts(servers, "xoxb-a")) <= 8

    connect(servers, "a", "xoxb-new")
    servers.wait_until_settled()
    assert sorted(servers.texts()) == sorted(numbered(40, "a") + numbered(10, "b"))


def test_a_held_connection_is_probed_with_the_least_recently_tried(store):
    store.configure(delivery={"concurrency": 1})
    store.slack.fail(faults.Refuse("invalid_auth"), times=5)
    store.queue_many(numbered(3))
    with store.worker():
        store.wait_until_settled()
    calls = posts(store)
    assert [call.text for call in calls[:6]] == ["n0", "n1", "n2", "n0", "n1", "n2"]
    assert sorted(store.texts()) == numbered(3)
    assert not connections.held_or_waiting()


def test_five_unknowns_in_a_row_hold_the_connection_so_few_fall_in_doubt(store):
    store.configure(delivery={"sweep_seconds": 600})
    store.slack.fail(faults.Answer(503), times=None)
    store.queue_many(numbered(100))
    with store.worker():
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
    with store.worker():
        assert store.wait_for(id, "delivered").attempts == 1


def test_a_delivery_that_was_held_for_a_day_fails_with_the_connections_code(store):
    store.slack.fail(faults.Refuse("token_revoked"), times=None)
    old, young = store.queue_many(["old", "young"])
    with store.worker():
        wait_until(connections.held_or_waiting)
    store.sql("UPDATE connections SET held_since = held_since - 86401")
    store.sql("UPDATE deliveries SET due_at = due_at - 86401 WHERE id = ?", old)
    store.sweep()
    assert (store.delivery(old).status, store.delivery(old).reason) == ("failed", "token_revoked")
    assert store.delivery(young).status == "queued"


def test_one_tenants_flood_delays_another_by_only_the_window(servers):
    two_workers(servers)
    servers.slack.latency = 0.1
    servers.queue_many(numbered(5000), tenant="a")
    wait_until(lambda: len(servers.slack.posts) > 20)
    id = servers.queue("from b", tenant="b")
    already = len(posts(servers))
    servers.wait_for(id, "delivered")
    # Eight slots make 80 calls in a second.
    assert [call.text for call in posts(servers)].index("from b") - already < 72


def test_a_tenant_whose_provider_hangs_delays_another_by_two_timeouts_at_most(servers):
    servers.configure(delivery={"call_timeout_seconds": 1, "sweep_seconds": 600})
    two_workers(servers)
    connect(servers, "a")
    connect(servers, "b")
    servers.slack.fail(faults.Hang(stored=False), times=None, token="xoxb-a")
    servers.queue_many(numbered(5000), type="chat", tenant="a")
    wait_until(lambda: servers.slack.in_flight)
    servers.wait_for(servers.queue(type="chat", tenant="b"), "delivered")
    # Eight slots, so eight calls for each timeout.
    assert len(posts(servers, "xoxb-a")) <= 16


def test_tenants_are_served_in_turn_however_many_wait(store):
    for n in range(40):
        store.queue_many([f"t{n}"] * 12, tenant=f"t{n}")
    with store.worker():
        store.wait_until_settled()
    assert len(set(store.texts()[: 40 * 4 + 8])) == 40


@pytest.mark.parametrize("interval", [0, 0.01])
def test_a_paused_tenant_waits_while_others_go_and_goes_when_resumed(store, interval):
    store.configure(channels={"hq": {"room_interval_seconds": interval}})
    actions.pause("a", None, "someone")
    waiting = store.queue("a", tenant="a")
    expiring = store.queue("late", tenant="a", expires_at=timestamp(time.time() + 0.3))
    with store.worker():
        store.wait_for(store.queue("b", tenant="b"), "delivered")
        store.wait_for(expiring, "expired")
        assert store.texts() == ["b"]
        actions.resume("a", None)
        assert store.wait_for(waiting, "delivered").attempts == 1


def test_a_pause_also_stops_what_is_already_in_the_broker(site):
    site.slack.fail(faults.Hang(stored=False), times=4)
    site.queue_many(numbered(30))
    with site.worker():
        wait_until(lambda: site.slack.in_flight == 4)
        actions.pause(None, None, "someone")
        site.slack.release()
        wait_until(lambda: site.sql("SELECT count(*) FROM work") == [(26,)])
        assert len(posts(site)) == 4
        actions.resume(None, None)
        site.wait_until_settled()
    assert sorted(site.texts()) == sorted(numbered(30))


def test_pause_and_resume_from_the_command_line(embedded):
    embedded.cli("pause", "--channel", "hq")
    id = embedded.queue()
    with embedded.worker():
        embedded.queue(type="sms", to=[{"person": "u1", "phone": "+12025550143"}])
        wait_until(lambda: embedded.twilio.messages)
        assert "channel hq" in embedded.cli("status").stdout
        assert "paused" in embedded.cli("show", id).stdout
        refusal = embedded.cli("resume", "--channel", "hq", "--tenant", "default", exit=1)
        assert "wider pause" in refusal.stderr
        assert not embedded.slack.calls
        embedded.cli("resume")
        embedded.wait_for(id, "delivered")
