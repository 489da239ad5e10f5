"""A channel that is used only if the notice goes unread."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from handbell.standins import faults
from notices.errors import SetupError
from storage import inbox_marks
from storage.reads import history

from ..people.test_decision import store_person
from ..support.waiting import wait_until
from .support import bodies, delivery_ids, people, person, text_type


def with_fallback(site, seconds=600, **settings):
    wait = {"unless_read_within_seconds": {"text": seconds}}
    site.configure(types={"nudge": text_type(channels=["console", "text"]) | wait | settings})


def nudge(site, text="hello", **fields):
    result = site.submit(text, type="nudge", **{"to": [person()], **fields})
    return result["notices"][0]["id"], delivery_ids(result)[0]


def test_it_goes_when_its_time_is_up_unless_the_notice_was_read_just_before(store):
    with_fallback(store)
    (read_notice, read), (_, unread) = nudge(store, "read"), nudge(store, "unread")
    assert store.delivery(unread).due_at == history.entry(unread).notice.due_at + 600
    with store.worker():
        store.clock.advance(590)
        inbox_marks.mark_read(read_notice, "default")
        assert store.delivery(unread).status == "queued"
        store.clock.advance(10)
        store.wait_until_settled()
    assert bodies(store) == ["unread"]
    assert (store.delivery(read).status, store.delivery(read).reason) == ("cancelled", "read")
    assert store.notice_status(read) == "delivered"


def test_it_does_not_wait_for_a_notice_that_is_in_no_inbox(embedded):
    with_fallback(embedded)
    _, id = nudge(embedded, channels=["text"])
    assert embedded.delivery(id).due_at == history.entry(id).notice.due_at


def test_a_reading_during_a_failed_attempt_stops_the_next(embedded):
    with_fallback(embedded, 0.01)
    embedded.twilio.latency = 0.5
    embedded.twilio.fail(faults.RateLimit("0"))
    notice, id = nudge(embedded)
    with embedded.worker():
        embedded.wait_for(id, "sending")
        inbox_marks.mark_read(notice, "default")
        assert embedded.wait_for(id, "cancelled").reason == "read"
    assert bodies(embedded) == []


def test_the_end_of_quiet_hours_does_not_cut_the_wait_short(embedded):
    with_fallback(embedded)
    embedded.clock.set(1_800_000_000 // 86400 * 86400)
    store_person(quiet_hours=["22:00", "08:00"], timezone="UTC")
    _, id = nudge(embedded, to=[person(person="ana")])
    due_at = history.entry(id).notice.due_at
    assert embedded.delivery(id).due_at > due_at + 7 * 3600
    store_person(quiet_hours=[], timezone="UTC")
    assert embedded.delivery(id).due_at == due_at + 600


def test_in_a_race_the_history_says_which_won(site):
    with_fallback(site, 0.3)
    site.twilio.receipts, site.twilio.latency = (), 0.005
    with site.worker():
        result = site.submit(type="nudge", to=people(120))
        notices = [notice["id"] for notice in result["notices"]]
        random.Random(4).shuffle(notices)
        inbox_marks.mark_read(notices[0], "default")
        wait_until(lambda: bodies(site))
        with ThreadPoolExecutor(3) as readers:
            list(readers.map(lambda id: inbox_marks.mark_read(id, "default"), notices))
        site.wait_until_settled()
    texted = {message.to for message in site.twilio.messages}
    for delivery, notice, _ in history.entries_of(delivery_ids(result)):
        if delivery.status == "sent":
            assert delivery.latest_attempt.tried_at <= notice.read_at
        else:
            assert (delivery.status, delivery.reason, delivery.attempt) == (
                "cancelled",
                "read",
                None,
            )
        assert (notice.phone in texted) == (delivery.status == "sent")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"channels": ["text"]}, "add console to channels"),
        ({"channels": ["console"]}, "add text to channels"),
        ({"unless_read_within_seconds": {"console": 5}}, "name another channel"),
        ({"expires_after_seconds": 600}, "must be less than expires_after_seconds"),
    ],
)
def test_a_fallback_that_cannot_work_stops_start_up(embedded, settings, cause):
    with pytest.raises(SetupError, match=f"types.nudge: unless_read_within_seconds.*{cause}"):
        with_fallback(embedded, **settings)
