"""Tenants in turn, and pauses."""

import time
from collections import Counter

import pytest

from actors.fairness import Fairness
from handbell import actions
from handbell.standins import faults
from notices.times import timestamp
from storage.queue import connections
from storage.queue.backlog import open_backlog

from ..support.waiting import wait_until
from .support import connect, numbered, posts, two_workers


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


def test_lacking_the_scope_for_direct_messages_does_not_hold_up_the_rooms(store):
    connect(store, "a")
    store.slack.scopes -= {"im:write"}
    direct = store.queue(type="chat", tenant="a", to=[{"person": "u1", "slack_user": "U1"}])
    with store.worker():
        assert store.wait_for(direct, "failed").reason == "missing_scope"
        assert not connections.held_or_waiting()
        store.wait_for(store.queue(type="chat", tenant="a"), "delivered")


def test_a_flood_that_falls_due_at_once_does_not_hide_another_tenants_message(store):
    later = timestamp(time.time() + 3600)
    store.queue_many(numbered(3000), tenant="a", send_at=later)
    other = store.queue(tenant="b", send_at=later)
    store.clock.advance(3600)
    with open_backlog("chat") as backlog:
        chosen = Fairness(store.service.installed).choose(backlog, room=16, wave=4)
    assert other in [choice.row.delivery_id for choice in chosen]


def test_tenants_are_served_in_turn_however_many_wait(store):
    for n in range(40):
        store.queue_many([f"t{n}"] * 12, tenant=f"t{n}")
    with store.worker():
        store.wait_until_settled()
    # A wave of four each. The 32 that are handed out together may go in any order.
    assert len(set(store.texts()[: 40 * 4 + 32])) == 40


@pytest.mark.parametrize("paused", [range(0), range(1, 16)])
def test_a_tenants_turn_is_one_wave_wherever_its_name_sorts(store, paused):
    tenants = [f"t{number:02}" for number in range(25)]
    tenant_of = {id: one for one in tenants for id in store.queue_many(numbered(16), tenant=one)}
    for number in paused:
        actions.pause(tenants[number], None, "someone")
    fairness = Fairness(store.service.installed)
    for _ in range(9):
        with open_backlog("chat") as backlog:
            chosen = fairness.choose(backlog, room=16, wave=4)
        assert list(Counter(tenant_of[one.row.delivery_id] for one in chosen).values()) == [4] * 4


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
