"""Text messages through Twilio: numbers, answers, and receipts without callbacks."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from channels.text.phones import number_to_text
from handbell.standins import faults
from notices.channel import Channel
from notices.errors import SetupError
from notices.request import Recipient
from notices.times import timestamp
from storage.queue import connections

from ..support.clock import skip_to_revisits
from ..support.waiting import wait_until
from .support import ANA, PHONE

SPELLINGS = [
    "+1 202 555 0143",
    "+1.202.555.0143",
    "+1 (202) 555-0143",
    "+1\u2011202\u2011555\u20110143",
    "+1\u00a0202\u00a0555\u00a00143",
]
UNSEEN = " \t\n\u00a0\u00ad\u200b\u200e\u200f\u202a\u202c\u202f\u2060\u2066\u3164\ufe0f\ufeff"
NATIONAL = ["(202) 555-0143", "2025550143", "1 202 555 0143"]


def address(site, phone):
    adapter = site.service.installed.native[Channel.TEXT]
    found = adapter.address_of(Recipient("person", "ana", phone))
    return found if isinstance(found, str) else found.reason


def text(site, words="hello", **fields):
    return site.queue(words, type="sms", to=[ANA], **fields)


def calls(site, method):
    return sum(call.method == method for call in site.twilio.calls)


def test_a_number_is_normalised_and_its_country_is_never_guessed(embedded):
    assert {address(embedded, phone) for phone in SPELLINGS} == {PHONE}
    assert {address(embedded, phone) for phone in NATIONAL} == {"bad_address"}
    embedded.configure(channels={"text": {"region": "US"}})
    assert {address(embedded, phone) for phone in SPELLINGS + NATIONAL} == {PHONE}
    for phone in ("+1 800 FLOWERS", "555 0143", "+1 202 555 0143 #5", "+", " ", "+999 123456"):
        assert address(embedded, phone) == "bad_address"
    assert address(embedded, None) == "no_address"


@given(st.lists(st.tuples(st.integers(0, len(PHONE)), st.sampled_from(UNSEEN)), max_size=8))
def test_invisible_and_spacing_characters_do_not_count(insertions):
    phone = PHONE
    for position, character in insertions:
        phone = phone[:position] + character + phone[position:]
    assert number_to_text(phone, None, None) == PHONE


@pytest.mark.parametrize(
    ("phone", "region", "number"),
    [
        ("+1 \u202a202 555 0143\u202c", None, PHONE),
        ("＋１ ２０２ ５５５ ０１４３", None, PHONE),
        ("+5215512345678", None, "+525512345678"),
        ("+52 55 1234 5678", None, "+525512345678"),
        ("1 55 1234 5678", "MX", "+525512345678"),
        ("+54 9 11 2345 6789", None, "+5491123456789"),
        ("+44 (0)7700 900123", None, "+447700900123"),
    ],
)
def test_a_spelling_that_carriers_accept_is_normalised(phone, region, number):
    assert number_to_text(phone, region, None) == number


def test_premium_rate_numbers_and_other_countries_are_skipped(embedded):
    jamaica, canada, satellite = "+1 876 210 1234", "+1 416 555 0143", "+881 6 1234 5678"
    assert address(embedded, "+1 900 555 0143") == address(embedded, "+44 909 8790123")
    assert address(embedded, "+1 900 555 0143") == "premium_rate"
    assert address(embedded, "+1 202 555 \u202e0143") == "bad_address"
    assert address(embedded, jamaica) == "+18762101234"
    embedded.configure(channels={"text": {"countries": ["us", "CA"]}})
    assert [address(embedded, phone) for phone in (PHONE, canada)] == [PHONE, "+14165550143"]
    for phone in (jamaica, satellite, "+447700900123"):
        assert address(embedded, phone) == "country_not_allowed"
    with pytest.raises(SetupError, match="countries: 'UK' is not a country's code"):
        embedded.configure(channels={"text": {"countries": ["UK"]}})


def test_twilio_gets_the_normalised_number_and_the_words_as_typed(embedded):
    words = "R&D + 50% <b> 😀"
    id = embedded.queue(words, type="sms", to=[{"person": "ana", "phone": SPELLINGS[2]}])
    with embedded.worker():
        embedded.wait_for(id, "delivered")
    [message] = embedded.twilio.messages
    assert message.fields == {"To": PHONE, "From": "+12025550100", "Body": words}
    assert embedded.delivery(id).reference == message.sid


def test_the_validity_period_follows_the_expiry_up_to_twilios_most(embedded):
    embedded.configure(channels={"text": {"from": None, "messaging_service_sid": "MG0"}})
    for words, seconds in (("soon", 600), ("late", 86400)):
        text(embedded, words, expires_at=timestamp(time.time() + seconds))
    with embedded.worker():
        embedded.wait_until_settled()
    fields = {message.body: message.fields for message in embedded.twilio.messages}
    assert 500 < int(fields["soon"]["ValidityPeriod"]) <= 600
    assert fields["late"]["ValidityPeriod"] == "36000"
    assert fields["late"]["MessagingServiceSid"] == "MG0"


def test_each_of_twilios_answers_has_its_outcome(embedded):
    site = embedded
    cases = {
        "no mobile": (faults.Refuse(21614), ("failed", "21614", 1)),
        "queue full": (faults.Refuse(21611), ("delivered", None, 2)),
        "too fast": (faults.RateLimit(None), ("delivered", None, 2)),
        "broken": (faults.Refuse(20500), ("ambiguous", "no_public_url", 1)),
        "not json": (faults.RawAnswer(201, b"<html>"), ("ambiguous", "no_public_url", 1)),
        "no sid": (faults.RawAnswer(201, b"{}"), ("ambiguous", "no_public_url", 1)),
    }
    for words, (fault, _) in cases.items():
        site.twilio.fail(fault, containing=words)
    ids = site.queue_many(cases, type="sms", to=[ANA])

    def endings():
        return [(one.status, one.reason, one.attempts) for one in map(site.delivery, ids)]

    with site.worker():
        wait_until(lambda: endings() == [ending for _, ending in cases.values()])
    assert sorted(message.body for message in site.twilio.messages) == ["queue full", "too fast"]


def test_a_wrong_token_holds_texts_until_twilio_takes_it(embedded):
    embedded.twilio.auth_token = "another"
    id = text(embedded)
    with embedded.worker():
        wait_until(lambda: connections.read(["text"])["text"].held_code == "20003")
        embedded.twilio.auth_token = "stand-in-token"
        assert embedded.wait_for(id, "delivered").attempts == 1
    assert len(embedded.twilio.messages) == 1


def test_a_text_that_never_connected_is_tried_again(embedded):
    embedded.configure(delivery={"retry_base_seconds": 0.5, "retry_cap_seconds": 5})
    embedded.twilio.stop()
    id = text(embedded)
    with embedded.worker():
        wait_until(lambda: embedded.events(id).count("queued") > 1)
        embedded.twilio.start()
        embedded.wait_for(id, "delivered")
    assert "ambiguous" not in embedded.events(id)
    assert len(embedded.twilio.messages) == 1


@pytest.mark.parametrize("reason", ["no_public_url", "no_callback_yet"])
def test_a_text_in_doubt_is_never_judged_absent(embedded, reason):
    if reason == "no_callback_yet":
        embedded.configure(http={"public_url": embedded.http_url})
    embedded.twilio.fail(faults.Drop(stored=False))
    id = text(embedded)
    with embedded.worker():
        embedded.wait_for(id, "ambiguous")
    embedded.clock.advance(86400)
    embedded.sweep()
    delivery = embedded.delivery(id)
    assert (delivery.status, delivery.reason) == ("ambiguous", reason)
    assert calls(embedded, "create") == 1


def test_without_a_public_address_receipts_are_polled(store):
    store.twilio.receipts = ("sent", "undelivered")
    store.twilio.fail(faults.Refuse(20500), method="fetch")
    id = text(store)
    with store.worker():
        assert store.wait_for(id, "failed").reason == "30003"
    assert store.twilio.messages[0].callback_url is None
    assert calls(store, "fetch") >= 2


def test_polls_grow_further_apart_and_stop_after_72_hours(store):
    def poll():
        skip_to_revisits(store)
        store.sweep()
        return store.delivery(id)

    store.configure(delivery={"sweep_seconds": 600})
    store.twilio.receipts = ("sent",)
    id = text(store)
    with store.worker():
        store.wait_for(id, "sent")
    wait_until(lambda: store.twilio.messages[0].status == "sent")
    first, second = (poll().revisit_at - store.clock.now() for _ in range(2))
    assert 500 < first < second / 1.5

    tried_at = store.delivery(id).attempt.tried_at
    store.clock.set(tried_at + 71 * 3600)
    assert poll().revisit_at is not None
    store.clock.set(tried_at + 72 * 3600)
    assert (poll().revisit_at, poll().status) == (None, "sent")
    assert calls(store, "fetch") == 4
