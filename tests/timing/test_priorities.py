"""The higher priority goes first, the lower keeps a tenth, and tenants and types take turns."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.fairness import Fairness
from handbell import actions
from handbell.standins import faults
from notices.shares import Shares
from notices.terms import Priority
from notices.times import timestamp
from storage.queue.backlog import open_backlog

from ..pipeline.support import connect
from ..support.waiting import wait_until
from .support import bodies, order_of_dispatch, people, person, text_type

PRIORITIES = ["urgent", "normal", "bulk"]


def with_priorities(site, channel="text"):
    site.configure(types={one: text_type(priority=one, channels=[channel]) for one in PRIORITIES})


def kinds(deliveries):
    return [one.terms.type for one in deliveries]


def test_the_higher_goes_first_and_each_lower_one_gets_a_tenth(store):
    with_priorities(store)
    for type in reversed(PRIORITIES):
        store.submit(type=type, to=people(100))
    order = kinds(order_of_dispatch(store, "text", rounds=75))
    assert order[:8] == ["urgent"] * 8
    assert Counter(order[:104]) == {"urgent": 84, "normal": 10, "bulk": 10}
    assert Counter(order[130:200]) == {"normal": 63, "bulk": 7}
    assert Counter(order) == dict.fromkeys(PRIORITIES, 100)


@given(st.lists(st.integers(1, 32), min_size=1, max_size=200))
def test_the_tenth_holds_whatever_room_each_round_has(rooms):
    shares, calls = Shares(), Counter()
    for room in rooms:
        for claimant in shares.begin_round(list(Priority), room):
            owed = min(shares.owed(claimant), room)
            shares.count(claimant.priority, "text", owed)
            calls[claimant.priority] += owed
            room -= owed
        shares.count(Priority.URGENT, "text", room)
    for priority in (Priority.NORMAL, Priority.BULK):
        assert sum(rooms) * 0.08 - 5 <= calls[priority] <= sum(rooms) / 10


def test_one_connections_urgent_backlog_leaves_room_for_another_connection(store):
    with_priorities(store, "slack")
    for tenant, type in (("a", "urgent"), ("b", "bulk")):
        connect(store, tenant)
        store.queue_many(map(str, range(60)), tenant=tenant, type=type)
    assert Counter(kinds(order_of_dispatch(store, "chat", rounds=11))) == {"urgent": 40, "bulk": 4}


def test_tenants_take_equal_turns_however_many_types_they_send(store):
    store.configure(types={name: text_type() for name in "xyz"})
    for type in "xyz":
        store.submit(type=type, tenant="many", to=people(40))
    store.submit(type="x", tenant="one", to=people(100))
    turns = Counter((one.tenant, one.terms.type) for one in order_of_dispatch(store, "text", 12))
    assert turns == {("one", "x"): 24, ("many", "x"): 8, ("many", "y"): 8, ("many", "z"): 8}


def test_a_code_passes_its_own_tenants_newsletter_with_no_setting(site):
    site.configure(types={"newsletter": text_type(), "code": text_type()})
    site.twilio.latency, site.twilio.receipts = 0.06, ()
    site.submit("news", type="newsletter", to=people(600))
    with site.worker():
        wait_until(lambda: len(bodies(site)) > 24)
        code = site.queue(
            "code", type="code", to=[person()], expires_at=timestamp(site.clock.now() + 60)
        )
        ahead = len(bodies(site))
        site.wait_for(code, "sent")
    assert bodies(site).index("code") - ahead < 4 * 4


def test_under_a_pace_the_urgent_one_is_next_and_bulk_still_moves(site):
    with_priorities(site)
    site.configure(channels={"text": {"per_minute": 2400}})
    site.twilio.receipts = ()
    site.submit("bulk", type="bulk", to=people(200))
    with site.worker():
        wait_until(lambda: len(bodies(site)) > 8)
        site.submit("urgent", type="urgent", to=people(60))
        wait_until(lambda: bodies(site).count("urgent") == 60)
    sent = bodies(site)
    first, last = sent.index("urgent"), len(sent) - sent[::-1].index("urgent")
    # A tenth, and any that win a race for a place. Equal turns would give it 60.
    assert 3 <= sent[first:last].count("bulk") <= 20
    seconds = site.twilio.messages[last - 1].at - site.twilio.messages[first].at
    assert seconds > (last - first - 8) * 60 / 2400


def test_in_one_conversation_only_higher_posts_pass_one_that_met_a_429(store):
    with_priorities(store, "hq")
    store.configure(
        channels={"hq": {"room_interval_seconds": 0.01}},
        delivery={"retry_base_seconds": 500, "retry_cap_seconds": 500},
    )
    store.slack.fail(faults.RateLimit("0"))
    first = store.queue("first", type="normal")
    store.queue("second", type="normal")
    with store.worker():
        wait_until(lambda: store.sql("SELECT 1 FROM busy_lanes WHERE from_rank = 1"))
        store.queue("bulk", type="bulk")
        for text in ("urgent 1", "urgent 2"):
            store.wait_for(store.queue(text, type="urgent"), "delivered")
        assert store.delivery(first).status == "queued"
        actions.resume(None, None)
        store.wait_until_settled()
    assert store.texts() == ["urgent 1", "urgent 2", "first", "second", "bulk"]


def test_a_conversation_is_given_to_one_priority_at_a_time(store):
    with_priorities(store, "hq")
    store.configure(channels={"hq": {"room_interval_seconds": 1}})
    for type in reversed(PRIORITIES):
        store.queue(type=type)
    assert kinds(order_of_dispatch(store, "chat", rounds=3)) == ["urgent"]


@pytest.mark.parametrize(
    ("settings", "priority"),
    [({}, "bulk"), ({"priority": "normal"}, "normal"), ({"sensitive": True}, "urgent")],
)
def test_a_batch_is_bulk_unless_its_type_says_otherwise(embedded, settings, priority):
    embedded.configure(types={"news": text_type(**settings)})
    id = embedded.queue(type="news", to=[person()], batch="b")
    assert embedded.delivery(id).terms.priority == priority


def test_bulk_keeps_its_tenth_when_each_call_of_a_pace_finds_one_new_urgent_text(embedded):
    with_priorities(embedded)
    embedded.configure(channels={"text": {"per_minute": 1}})
    embedded.submit(type="bulk", to=people(5))
    fairness, order = Fairness(embedded.service.installed), []

    def dispatch():
        with open_backlog("text") as backlog:
            chosen = fairness.choose(backlog, 4, 4)
            backlog.handed_out([(choice.row, choice.gap) for choice in chosen])
        order.extend(choice.priority for choice in chosen)

    for _ in range(22):
        embedded.submit(type="urgent", to=[person()])
        embedded.clock.advance(61)
        dispatch()
        embedded.sql("UPDATE busy_lanes SET free_at = free_at + 30")
        dispatch()  # Only bulk is waiting now, and the pace has no room for it.
    assert Counter(order) == {"urgent": 20, "bulk": 2}
