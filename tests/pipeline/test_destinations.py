"""Whatever one recipient or room answers, the others' messages go."""

import pytest

from handbell.standins import faults
from storage.queue import connections
from storage.reads import history

from ..support.waiting import wait_until
from .support import connect, numbered, posts

UNLISTED = faults.Refuse("a_code_that_is_not_listed")


def people(count, start=0):
    numbers = range(start, start + count)
    return [
        {"person": f"u{n}", "phone": f"+12025550{n:03}", "slack_user": f"U{n}"} for n in numbers
    ]


def deliveries(result):
    return [notice["deliveries"][0]["id"] for notice in result["notices"]]


def holds(caplog):
    return caplog.messages.count("connection held")


@pytest.mark.parametrize("code", [21606, 21659, 21703, 30034])
def test_numbers_that_the_sender_cannot_reach_fail_alone(embedded, caplog, code):
    embedded.configure(delivery={"sweep_seconds": 600})
    embedded.twilio.fail(faults.Refuse(code), times=None, containing="unreachable")
    bad = deliveries(embedded.submit("unreachable", type="sms", tenant="a", to=people(4, 900)))
    embedded.submit(type="sms", tenant="b", to=people(30, 100))
    with embedded.worker():
        embedded.wait_until_settled(timeout=15)
    assert {(d.status, d.reason) for d in map(embedded.delivery, bad)} == {("failed", str(code))}
    assert (len(embedded.twilio.messages), holds(caplog)) == (30, 0)


def test_twilios_daily_cap_holds_the_texts_and_spends_no_attempt(embedded):
    embedded.twilio.fail(faults.Refuse(63038), times=None)
    id = embedded.queue(type="sms", to=people(1, 100))
    with embedded.worker():
        wait_until(lambda: len(embedded.twilio.calls) >= 3)
        assert [one.held_code for one in connections.held_or_waiting()] == ["63038"]
        embedded.twilio.heal()
        assert embedded.wait_for(id, "delivered").attempts == 1
    assert embedded.twilio.calls[0].status == 429


@pytest.mark.parametrize("interval", [0, 0.01])
@pytest.mark.parametrize("fault", [UNLISTED, faults.Refuse("team_access_not_granted")], ids=repr)
def test_a_room_that_always_fails_holds_the_others_for_two_probes_once(
    store, caplog, fault, interval
):
    store.configure(channels={"hq": {"room_interval_seconds": interval}})
    store.slack.fail(fault, times=None, channel="C0OPS")
    for tenant in numbered(7):
        store.queue_many(numbered(5), tenant=tenant)
    with store.worker():
        wait_until(lambda: store.sql("SELECT 1 FROM connections WHERE probed_at > 0"))
        healthy = store.queue(to=[{"room": "dev"}], tenant="n0")
        already = len(posts(store))
        store.wait_for(healthy, "delivered")
        assert [call.channel for call in posts(store)].index("C0DEV") - already <= 2

        already = len(posts(store))
        wait_until(lambda: len(posts(store)) >= already + 7)
        assert not connections.held_or_waiting()
        store.wait_for(store.queue(to=[{"room": "dev"}]), "delivered")
    assert holds(caplog) == 1
    assert posts(store, "xoxb-hq")[already + 6].at - posts(store)[already + 4].at >= 0.2


def test_a_room_that_alone_is_blocked_spends_its_own_attempts_and_goes_on_when_it_mends(store):
    store.configure(delivery={"sweep_seconds": 0.05, "retry_cap_seconds": 0.05})
    store.slack.fail(faults.Refuse("team_access_not_granted"), times=None, channel="C0OPS")
    bad = store.queue()
    with store.worker():
        wait_until(connections.held_or_waiting)
        store.wait_for(store.queue(to=[{"room": "dev"}]), "delivered")
        assert store.wait_for(bad, "failed").reason == "attempts_exhausted"
        store.slack.heal()
        store.queue_many(numbered(20))
        store.wait_until_settled()
    assert not store.sql("SELECT 1 FROM failing_destinations")


def test_a_token_that_is_revoked_is_not_blamed_on_a_room_that_once_timed_out(store):
    store.slack.fail(faults.Drop(stored=True))
    with store.worker():
        store.wait_for(store.queue(), "delivered")
        store.wait_for(store.queue(to=[{"room": "dev"}]), "delivered")
        store.slack.fail(faults.Refuse("token_revoked"), times=None)
        id = store.queue()
        wait_until(lambda: len(posts(store)) >= 6)
    assert [one.held_code for one in connections.held_or_waiting()] == ["token_revoked"]
    assert store.delivery(id).attempts == 0


def test_probes_go_round_the_tenants(store):
    store.configure(delivery={"concurrency": 1})
    store.twilio.fail(faults.RawAnswer(500), times=None, containing="bad")
    store.submit("bad", type="sms", tenant="a", to=people(60, 100))
    with store.worker():
        wait_until(connections.held_or_waiting)
        healthy = store.queue(type="sms", tenant="b", to=people(1, 900))
        already = len(store.twilio.calls)
        store.wait_for(healthy, "delivered")
    assert [call.text for call in store.twilio.calls].index("hello") - already <= 2


@pytest.mark.parametrize("code", ["cannot_dm_bot", "invalid_user_combination"])
def test_a_person_who_takes_no_direct_message_fails_alone_with_the_code(embedded, caplog, code):
    connect(embedded, "default")
    embedded.slack.fail(faults.Refuse(code), times=None, method="conversations.open")
    ids = embedded.queue_many(numbered(6), type="chat", to=people(1))
    with embedded.worker():
        assert {embedded.wait_for(id, "failed", timeout=10).reason for id in ids} == {code}
    assert not holds(caplog)


def test_calls_that_only_open_a_conversation_hold_nothing_unless_the_token_is_bad(store, caplog):
    store.configure(delivery={"retry_base_seconds": 600, "retry_cap_seconds": 600})
    connect(store, "default")
    store.slack.fail(faults.RawAnswer(500), times=12, method="conversations.open")
    with store.worker():
        for id in deliveries(store.submit(type="chat", to=people(12))):
            wait_until(lambda id=id: history.events(id)[-1].detail == "http_500")
        assert not holds(caplog)
        store.slack.fail(faults.Refuse("token_revoked"), times=None, method="conversations.open")
        store.queue(type="chat", to=people(1, 50))
        assert wait_until(connections.held_or_waiting)[0].held_code == "token_revoked"


def test_a_direct_conversation_is_opened_once_for_each_token(store):
    def opens_after_a_post():
        with store.worker():
            store.wait_for(store.queue(type="chat", to=people(1)), "delivered")
        return sum(call.method == "conversations.open" for call in store.slack.calls)

    connect(store, "default")
    assert [opens_after_a_post(), opens_after_a_post()] == [1, 1]
    connect(store, "default", "xoxb-another-workspace")
    assert opens_after_a_post() == 2
    assert {post.channel for post in store.slack.posts} == {"DU0"}


def test_a_remembered_conversation_that_is_refused_is_opened_afresh(embedded):
    connect(embedded, "default")
    embedded.slack.fail(faults.Refuse("channel_not_found"), containing="gone")
    with embedded.worker():
        for text, status in (("first", "delivered"), ("gone", "failed"), ("third", "delivered")):
            embedded.wait_for(embedded.queue(text, type="chat", to=people(1)), status)
    assert sum(call.method == "conversations.open" for call in embedded.slack.calls) == 2


@pytest.mark.parametrize("exception", [faults.Refuse(21211), None], ids=["refused", "accepted"])
def test_one_text_that_gets_past_a_daily_cap_does_not_cost_the_rest_their_attempts(
    embedded, exception
):
    embedded.configure(delivery={"sweep_seconds": 0.05})
    embedded.twilio.fail(faults.Refuse(63038), times=None, containing="capped")
    if exception:
        embedded.twilio.fail(exception)
    capped = deliveries(embedded.submit("capped", type="sms", to=people(3, 100)))
    with embedded.worker():
        wait_until(connections.held_or_waiting)
        other = embedded.queue(type="sms", to=people(1, 900))
        embedded.wait_for(other, "failed" if exception else "delivered")
        already = len(embedded.twilio.calls)
        wait_until(lambda: len(embedded.twilio.calls) >= already + 8)
    assert {(d.status, d.attempts) for d in map(embedded.delivery, capped)} == {("queued", 0)}
