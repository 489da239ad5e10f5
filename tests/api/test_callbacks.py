"""Twilio's signed status callbacks."""

from itertools import permutations

import pytest

from channels.text import twilio_reports
from handbell.standins import callbacks, faults
from storage import counters
from storage.reads import history

from ..support.waiting import wait_until
from .support import ANA, problem, served

PUBLIC_URL = "https://notify.example.com/handbell"
VECTOR = [("To", "+15550001111"), ("MessageSid", "SM123"), ("MessageStatus", "delivered")]
VECTORS_SIGNATURE = "Snxw/Vt82h244fxkMb+DEColHyM="


@pytest.fixture
def api(embedded):
    """Served behind a proxy that ends TLS and strips a prefix. Only callbacks bring receipts."""
    embedded.configure(http={"public_url": PUBLIC_URL}, delivery={"sweep_seconds": 600})
    embedded.twilio.receipts = ()
    with served(embedded) as api:
        yield api


def sent(site):
    id = site.queue(type="sms", to=[ANA])
    with site.worker():
        return site.wait_for(id, "sent")


def call_back(api, attempt, fields, signed_for=PUBLIC_URL, token="stand-in-token", **altered):
    target = f"/hooks/twilio?attempt={attempt}"
    signature = callbacks.sign(token, signed_for + target, fields)
    return api.nobody.post(target, data=fields | altered, headers={"X-Twilio-Signature": signature})


def receipt(delivery, status):
    return {"MessageSid": delivery.reference, "MessageStatus": status, "Empty": "", "New": "é &+"}


def test_signatures_agree_with_a_vector_from_twilios_own_library():
    url = "https://example.com/hooks/twilio?attempt=a1"
    assert twilio_reports.signature("testtoken", url, VECTOR) == VECTORS_SIGNATURE
    for public_url in ("https://example.com", "https://example.com/", "https://example.com:443"):
        assert twilio_reports.is_signed(
            "testtoken", public_url, "attempt=a1", VECTOR, VECTORS_SIGNATURE
        )


def test_a_callback_signed_for_the_public_address_is_taken_through_a_plain_proxy(api):
    delivery = sent(api.site)
    assert api.site.twilio.messages[0].callback_url.startswith(f"{PUBLIC_URL}/hooks/twilio?")
    fields = receipt(delivery, "undelivered") | {"ErrorCode": "30003"}
    assert call_back(api, delivery.attempt.id, fields).status_code == 204
    failed = api.site.delivery(delivery.id)
    assert (failed.status, failed.reason) == ("failed", "30003")


def test_an_altered_or_unsigned_callback_is_refused_and_counted(api):
    delivery = sent(api.site)
    attempt, fields = delivery.attempt.id, receipt(delivery, "delivered")
    for_another = callbacks.sign("stand-in-token", f"{PUBLIC_URL}/hooks/twilio?attempt=a1", fields)
    target = f"/hooks/twilio?attempt={attempt}"
    refused = [
        call_back(api, attempt, fields, MessageStatus="failed"),
        call_back(api, attempt, fields, token="another-token"),
        call_back(api, attempt, fields, signed_for=api.site.http_url),
        api.nobody.post(target, data=fields, headers={"X-Twilio-Signature": for_another}),
        api.nobody.post(target, content=b"\xff=%ff&&=", headers={"X-Twilio-Signature": b"\xff"}),
        api.operator.post(target, data=fields),
    ]
    for response in refused:
        problem(response, 403)
    wait_until(lambda: counters.totals().get(("refused_callbacks",)) == len(refused))
    assert api.site.delivery(delivery.id) == delivery


def test_a_signed_callback_that_concerns_nothing_stored_is_acknowledged(embedded):
    embedded.configure(http={"public_url": PUBLIC_URL})
    fields = {"MessageSid": "SM123", "MessageStatus": "delivered"}
    with served(embedded) as api:
        for attempt in ("dlv_purged.0", "", "%00"):
            assert call_back(api, attempt, fields).status_code == 204
        assert call_back(api, "dlv_purged.0", {"Something": "else"}).status_code == 204
    assert ("refused_callbacks",) not in counters.totals()


def test_without_a_public_address_no_callback_is_believed(embedded):
    with served(embedded) as api:
        for signed_for in ("", embedded.http_url):
            problem(call_back(api, "a1", dict(VECTOR), signed_for), 403)


def test_receipts_in_any_order_and_before_the_send_returns_end_delivered(store):
    store.configure(http={"public_url": store.http_url}, delivery={"sweep_seconds": 600})
    twilio = store.twilio
    twilio.receipts, twilio.receipts_first = ("delivered",), True
    orders = list(permutations(("sent", "queued", "delivered")))
    with served(store):
        with store.worker():
            ids = store.queue_many(map(str, orders), type="sms", to=[ANA])
            wait_until(lambda: len(twilio.callback_statuses) == len(orders))
        for id, order in zip(ids, orders, strict=True):
            sid = store.delivery(id).reference
            for status in order:
                twilio.report(sid, status)
            events = history.events(id)
            assert events[2].identity == f"{sid}:delivered"  # Ahead of the call's own result.
            assert sorted(event.kind for event in events if event.identity) == sorted(order)
            assert store.delivery(id).status == "delivered"
    assert twilio.callback_statuses == [204] * 4 * len(orders)
    assert len(twilio.messages) == len(orders)


def test_a_callback_settles_a_text_whose_answer_was_lost(api):
    site = api.site
    site.twilio.fail(faults.Drop(stored=True))
    id = site.queue(type="sms", to=[ANA])
    with site.worker():
        doubt = site.wait_for(id, "ambiguous")
    [text] = site.twilio.messages
    assert f"attempt={doubt.attempt.id}" in text.callback_url

    for status in ("sent", "delivered"):
        call_back(api, doubt.attempt.id, {"MessageSid": text.sid, "MessageStatus": status})
        assert (site.delivery(id).status, site.delivery(id).reference) == (status, text.sid)
    assert site.notice_status(id) == "delivered"
