"""Superseding and withdrawing."""

import re

import pytest

from handbell import actions, intake
from handbell.standins import faults
from notices.errors import NotFound
from notices.request import Request

from ..support.site import request
from ..support.waiting import wait_until
from .support import ANN, NEXT_WEEK, TOMORROW, deliveries, stored


def test_a_topic_supersedes_only_the_same_tenant_topic_and_recipient(store):
    both = store.submit(topic="t", to=[{"room": "ops"}, {"room": "dev"}])
    old, other_room = (notice["deliveries"][0]["id"] for notice in both["notices"])
    spared = [other_room, store.queue(topic="t", tenant="acme"), store.queue(topic="u")]
    namesake = store.queue(topic="t", type="sms", to=[{**ANN, "person": "ops"}])
    spared += [namesake, store.queue(), store.queue(topic="t")]

    assert (store.delivery(old).status, store.delivery(old).reason) == ("cancelled", "superseded")
    assert (store.notice_status(old), store.events(old)) == ("superseded", ["queued", "cancelled"])
    assert {store.notice_status(id) for id in spared} == {"routed"}
    assert {id for (id,) in store.sql("SELECT delivery_id FROM work")} == set(spared)


def test_a_topic_spares_what_is_due_later(store):
    next_week = store.queue(topic="t", send_at=NEXT_WEEK)
    tomorrow = store.queue(topic="t", send_at=TOMORROW)
    now = store.queue(topic="t")
    assert {store.notice_status(id) for id in (next_week, tomorrow, now)} == {"routed"}
    store.queue(topic="t", send_at=TOMORROW)
    statuses = [store.notice_status(id) for id in (next_week, tomorrow, now)]
    assert statuses == ["routed", "superseded", "superseded"]


def test_within_a_batch_the_last_of_a_topic_stands_and_each_answer_says_so(store):
    requests = [Request(**request(topic="t", key=key)) for key in "cba"]
    receipts = intake.submit_many(store.service, requests)
    statuses = [receipt.stored.notices[0][0].status for receipt in receipts]
    assert statuses == ["superseded", "superseded", "routed"]
    assert stored(store)["work"] == 1


def test_a_withdrawal_lists_what_it_cancelled_and_what_it_came_too_late_for(store):
    waits = ("sweep_seconds", "retry_base_seconds", "retry_cap_seconds")
    store.configure(delivery=dict.fromkeys(waits, 60))
    fates = {
        "delivered": None,
        "failed": faults.Refuse("is_archived"),
        "ambiguous": faults.RawAnswer(500),
        "queued": faults.Refuse("request_timeout"),
        "sending": faults.Hang(stored=False),
    }
    answers = {}
    with store.worker():
        for status, fault in fates.items():
            if fault:
                store.slack.fail(fault, containing=status)
            result = store.submit(status)
            id = deliveries(result)["hq"]
            wait_until(lambda id=id: store.delivery(id).attempts)
            store.wait_for(id, status)
            answer = actions.withdraw(result["id"])
            answers[status] = [name for name, ids in answer._asdict().items() if ids == [id]]
            assert store.notice_status(id) == "withdrawn"
        wait_until(lambda: store.slack.in_flight)
        store.slack.heal()
        store.slack.release()
    assert answers == {
        "delivered": ["too_late"],
        "failed": [],
        "ambiguous": ["too_late"],
        "queued": ["cancelled"],
        "sending": ["too_late"],
    }


def test_withdrawing_twice_gives_the_same_answer_and_changes_nothing(store):
    result = store.submit(type="personal", to=[ANN])
    ids = deliveries(result)
    first, before = actions.withdraw(result["id"]), stored(store)
    assert first == ([ids["text"]], [ids["console"]], [])
    assert actions.withdraw(result["id"]) == first
    assert stored(store) == before
    assert before["work"] == 0


def test_another_tenant_cannot_withdraw_it(store):
    result = store.submit(tenant="acme")
    with pytest.raises(NotFound):
        actions.withdraw(result["id"], "rival")
    assert store.delivery(deliveries(result)["hq"]).status == "queued"


def test_a_console_notice_called_off_before_it_is_due_never_shows(store):
    withdrawn, superseded, standing = (
        store.submit(type="personal", to=[ANN], send_at=TOMORROW, topic=topic) for topic in "abb"
    )
    assert actions.withdraw(withdrawn["id"]).hidden == [deliveries(withdrawn)["console"]]
    actions.withdraw(superseded["id"])

    def why(result):
        delivery = store.delivery(deliveries(result)["console"])
        assert delivery.status == "delivered"
        return store.explanation(delivery.id)

    assert re.match("It was withdrawn at .*, before it was due", why(withdrawn))
    assert re.match("It was superseded at .*, before it was due", why(superseded))
    assert "shows it from 2100-01-01" in why(standing)
