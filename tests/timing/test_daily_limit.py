"""A tenant's segments for one UTC day."""

from collections import Counter
from datetime import UTC, datetime

from handbell import actions
from handbell.standins import faults
from storage.queue import daily_segments

from ..support.waiting import wait_until
from .support import bodies, delivery_ids, people, person, text_type

NOON = datetime(2027, 3, 1, 12, tzinfo=UTC)
MIDNIGHT = datetime(2027, 3, 2, tzinfo=UTC)
PUT_OFF = "SELECT count(*) FROM deliveries WHERE waits_for = 'next_day'"


def limited(site, segments):
    site.configure(
        channels={"text": {"daily_segments_per_tenant": segments}},
        types={"news": text_type(priority="bulk")},
    )
    site.twilio.receipts = ()
    site.clock.set(NOON)


def test_bulk_stops_at_nine_tenths_and_others_at_the_limit_until_the_next_day(store):
    limited(store, 20)
    with store.worker():
        news = delivery_ids(store.submit("x" * 161, type="news", to=people(12)))
        wait_until(lambda: store.sql(PUT_OFF) == [(3,)] and len(bodies(store)) == 9)
        assert round(store.delivery(news[-1]).due_at) == MIDNIGHT.timestamp()
        assert [one.tenant for one in daily_segments.at_their_limit()] == ["default"]

        codes = [store.queue(type="sms", to=[person()]) for _ in range(3)]
        assert store.wait_for(codes[2], "skipped").reason == "over_limit"
        store.wait_for(store.queue(type="sms", to=[person()], tenant="other"), "sent")

        store.clock.set(MIDNIGHT)
        store.wait_until_settled()
    assert len(bodies(store)) == 12 + 2 + 1
    assert daily_segments.at_their_limit() == []


def test_a_text_that_certainly_did_not_go_is_not_counted(store):
    limited(store, 2)
    store.twilio.fail(faults.Refuse(21211), containing="refused")
    store.twilio.fail(faults.RateLimit("0"), times=3, containing="retried")
    with store.worker():
        for text, status in [("refused", "failed"), ("retried", "sent"), ("last", "sent")]:
            store.wait_for(store.queue(text, type="sms", to=[person()]), status)
        store.wait_for(store.queue(type="sms", to=[person()]), "skipped")


def test_a_raised_limit_and_a_resume_let_bulk_go_today(embedded):
    limited(embedded, 10)
    embedded.submit(type="news", to=people(12))
    with embedded.worker():
        wait_until(lambda: embedded.sql(PUT_OFF) == [(3,)])
    limited(embedded, 100)
    assert actions.resume("default", None).waits_ended == 3
    with embedded.worker():
        embedded.wait_until_settled()
    assert len(bodies(embedded)) == 12


def test_bulk_that_no_day_has_room_for_is_skipped(embedded):
    limited(embedded, 2)
    with embedded.worker():
        embedded.wait_for(embedded.queue("x" * 161, type="news", to=[person()]), "skipped")


def test_the_count_is_exact_across_processes(servers):
    limited(servers, 101)
    servers.spawn("dramatiq", "actors", "-p", 2, times=2)
    for tenant in "ab":
        servers.submit(tenant, type="sms", tenant=tenant, to=people(150))
    servers.wait_until_settled()
    assert Counter(bodies(servers)) == {"a": 101, "b": 101}


def test_a_clock_that_was_weeks_fast_does_not_make_one_day_last_for_weeks(embedded):
    limited(embedded, 1)
    embedded.clock.set_fast_by(30 * 86400)
    with embedded.worker():
        embedded.wait_for(embedded.queue(type="sms", to=[person()]), "sent")
    embedded.clock.set_fast_by(0)
    with embedded.worker():
        embedded.wait_for(embedded.queue(type="sms", to=[person()]), "skipped")
        embedded.clock.set(MIDNIGHT)
        embedded.queue("next day", type="sms", to=[person()])
        embedded.wait_until_settled()
    assert bodies(embedded) == ["hello", "next day"]
