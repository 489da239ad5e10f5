"""What a 429 makes wait, for how long, and what ends the wait."""

import time
from email.utils import formatdate

import pytest

from handbell import actions
from handbell.standins import faults
from storage.queue import connections
from storage.reads import history

from ..support.waiting import wait_until
from .support import connect, numbered, posts, two_workers

PERSON = [{"person": "u1", "phone": "+12025550143"}]


def wait_for_the_429(site, id):
    wait_until(lambda: site.events(id)[:3] == ["queued", "sending", "queued"])
    return history.events(id)[2].at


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
    [(None, 1, 1), ("-5", 1, 1), ("junk", 1, 1), ("nan", 1, 1), ("date", 295, 301)],
)
def test_with_no_usable_delay_the_connection_waits_a_second(embedded, header, low, high):
    embedded.configure(delivery={"retry_base_seconds": 100, "retry_cap_seconds": 100})
    header = formatdate(time.time() + 300, usegmt=True) if header == "date" else header
    embedded.twilio.fail(faults.RateLimit(header))
    id = embedded.queue(type="sms", to=PERSON)
    with embedded.worker():
        limited_at = wait_for_the_429(embedded, id)
    assert low <= round(connections.read(["text"])["text"].resume_at - limited_at, 3) <= high
    assert embedded.delivery(id).due_at - limited_at >= 80


def test_a_post_that_met_a_429_keeps_its_place_in_its_conversation(store):
    store.configure(
        channels={"hq": {"room_interval_seconds": 0.01}},
        delivery={"retry_base_seconds": 1, "retry_cap_seconds": 1},
    )
    store.slack.fail(faults.RateLimit("0.05"), containing="n1")
    ids = store.queue_many(numbered(5))
    with store.worker():
        limited_at = wait_for_the_429(store, ids[1])
        store.wait_until_settled()
    assert store.texts() == numbered(5)
    assert store.slack.posts[1].at - limited_at >= 0.8


def test_other_conversations_pass_a_waiting_post_and_its_own_goes_on_if_it_is_withdrawn(store):
    store.configure(
        channels={"hq": {"room_interval_seconds": 0.01}},
        delivery={"retry_base_seconds": 600, "retry_cap_seconds": 600},
    )
    store.slack.fail(faults.RateLimit("0.05"))
    limited, behind = store.queue_many(["limited", "behind"])
    with store.worker():
        wait_for_the_429(store, limited)
        store.wait_for(store.queue("elsewhere", to=[{"room": "dev"}]), "delivered")
        assert store.texts() == ["elsewhere"]
        actions.withdraw(history.entry(limited).request.id)
        store.wait_for(behind, "delivered")


@pytest.mark.parametrize("interval", [0, 0.01])
@pytest.mark.parametrize("remedy", ["a new token", "resume"])
def test_an_operator_can_end_the_providers_wait(store, remedy, interval):
    store.configure(channels={"slack": {"room_interval_seconds": interval}})
    connect(store, "acme")
    store.slack.fail(faults.RateLimit("80000"))
    with store.worker():
        limited = store.queue(type="chat", tenant="acme")
        wait_for_the_429(store, limited)
        behind = store.queue(type="chat", tenant="acme")
        if remedy == "resume":
            assert store.json("status")[0]["rate_limited"][0]["connection"] == "slack/acme"
            store.cli("resume", "--tenant", "acme")
        else:
            connect(store, "acme", "xoxb-new")
        assert store.wait_for(limited, "delivered", timeout=10).attempts == 2
        store.wait_for(behind, "delivered")
