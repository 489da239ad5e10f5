"""STOP, START and Twilio's refusal of a number that has opted out."""

import pytest

from channels.text import incoming
from handbell.standins import callbacks
from notices.people import Person
from storage import people, suppressions

from ..api.support import ANA, PHONE, problem, served
from ..support.clock import skip_to_revisits
from ..support.waiting import wait_until

PUBLIC_URL = "https://notify.example.com/handbell"
OTHER = "+12025550144"


def behind_a_proxy(site):
    site.configure(http={"public_url": PUBLIC_URL}, delivery={"sweep_seconds": 600})
    site.twilio.receipts = ()
    with served(site) as api:
        yield api


@pytest.fixture
def api(embedded):
    yield from behind_a_proxy(embedded)


@pytest.fixture
def each_api(store):
    yield from behind_a_proxy(store)


def post(api, target, fields, signed_for=None):
    signature = callbacks.sign("stand-in-token", signed_for or PUBLIC_URL + target, fields)
    return api.nobody.post(target, data=fields, headers={"X-Twilio-Signature": signature})


def says(api, words, sid):
    fields = {"From": PHONE, "Body": words, "MessageSid": sid}
    answer = post(api, "/hooks/twilio/incoming", fields)
    assert answer.status_code == 200 and answer.headers["content-type"].startswith("text/xml")
    assert answer.text.endswith("<Response></Response>")


def refuses(api, sent, attempt=None):
    fields = {"MessageSid": sent.reference, "MessageStatus": "failed", "ErrorCode": "21610"}
    target = f"/hooks/twilio?attempt={attempt or sent.attempt.id}"
    assert post(api, target, fields).status_code == 204


def causes(number=PHONE):
    return [one.cause for one in suppressions.read([number]).get(number, [])]


def text(site, to=ANA, **fields):
    return site.queue(type="sms", to=[to], **fields)


@pytest.mark.parametrize(
    ("fields", "stops"),
    [
        *[({"Body": w}, True) for w in ("STOP", " stop.\n", "Stop all!!", "opt-out", "Quit…")],
        *[({"Body": w}, False) for w in ("start", "UNSTOP", "Yes!")],
        *[({"Body": w}, None) for w in ("", "HELP", "don't stop", "stop by at 5", "ended", "\0")],
        ({"Body": "alto", "OptOutType": "STOP"}, True),
        ({"Body": "sí", "OptOutType": "START"}, False),
        ({"Body": "cancel", "OptOutType": "HELP"}, None),
        ({"Body": "STOP", "From": f"whatsapp:{PHONE}"}, None),
        ({"Body": "STOP", "From": ""}, None),
    ],
)
def test_only_a_keyword_alone_means_anything(fields, stops):
    keyword = incoming.read({"From": PHONE, **fields})
    assert keyword == (None if stops is None else (PHONE, stops, None))


def test_stop_holds_for_every_tenant_until_start_and_repeats_change_nothing(each_api):
    site = each_api.site
    waiting = text(site)
    says(each_api, "START", "SM1")
    says(each_api, "Stop", "SM2")
    says(each_api, "START", "SM1")
    says(each_api, "my own words", "SM3")
    assert site.delivery(text(site, tenant="globex")).reason == "opted_out"
    with site.worker():
        assert site.wait_for(waiting, "skipped").reason == "opted_out"
    stored = str(site.sql("SELECT * FROM suppressions") + site.sql("SELECT * FROM last_times"))
    assert PHONE[2:] not in stored and "SM3" not in stored

    says(each_api, "START", "SM4")
    says(each_api, "Stop", "SM2")
    assert site.delivery(text(site)).status == "queued"

    site.clock.advance(31 * 86400)
    says(each_api, "STOP", "SM5")
    assert len(site.sql("SELECT 1 FROM last_times WHERE substr(name, 1, 8) = 'keyword:'")) == 1


def test_a_stop_that_is_signed_for_another_address_is_refused(api):
    for signed_for in (f"{PUBLIC_URL}/hooks/twilio", f"{api.site.http_url}/hooks/twilio/incoming"):
        fields = {"From": PHONE, "Body": "STOP"}
        problem(post(api, "/hooks/twilio/incoming", fields, signed_for), 403)
    assert causes() == []


def test_a_refusal_suppresses_for_a_day_or_until_start(store):
    site, twilio = store, store.twilio
    site.configure(http={"public_url": site.http_url})
    twilio.text_in(PHONE, "STOP")  # Handbell does not hear it.
    twilio.text_in(OTHER, "STOP")
    ids = [text(site), text(site, {"person": "bo", "phone": OTHER})]
    with site.worker():
        assert [site.wait_for(id, "failed").reason for id in ids] == ["21610"] * 2
    [refusal] = suppressions.read([PHONE])[PHONE]
    assert (refusal.cause, refusal.code, refusal.delivery_id) == ("refusal", "21610", ids[0])
    assert site.delivery(text(site)).reason == "opted_out"

    twilio.incoming_url = f"{site.http_url}/hooks/twilio/incoming"
    with served(site):
        assert twilio.text_in(PHONE, "START") == 200
    site.clock.advance(86400 - 60)
    assert (causes(), causes(OTHER)) == ([], ["refusal"])
    site.clock.advance(60)
    assert causes(OTHER) == [] and not any(suppressions.counts().values())


def test_a_refusal_that_a_start_has_overtaken_suppresses_nothing(each_api):
    site = each_api.site
    with site.worker():
        before = site.wait_for(text(site), "sent")
        says(each_api, "START", "SM1")
        after = site.wait_for(text(site), "sent")
    refuses(each_api, before)
    assert causes() == []
    refuses(each_api, after)
    assert causes() == ["refusal"]


def test_a_poll_suppresses_the_number_that_was_texted_and_not_the_one_stored_since(embedded):
    site = embedded
    site.configure(delivery={"sweep_seconds": 600})
    site.twilio.receipts, site.twilio.failure_code = ("failed",), 21610
    with people.editing("acme", ["ana"]) as edited:
        edited.people["ana"] = Person("ana", phone=PHONE)
    with site.worker():
        site.wait_for(text(site, {"person": "ana"}, tenant="acme"), "sent")
    with people.editing("acme", ["ana"]) as edited:
        edited.people["ana"] = Person("ana", phone=OTHER)
    wait_until(lambda: site.twilio.messages[0].status == "failed")
    skip_to_revisits(site)
    site.sweep()
    assert (causes(), causes(OTHER)) == (["refusal"], [])


def test_word_on_an_earlier_attempt_suppresses_only_an_address_that_cannot_have_changed(api):
    site = api.site
    with people.editing("acme", ["bo"]) as edited:
        edited.people["bo"] = Person("bo", phone=OTHER)
    ids = [text(site), text(site, {"person": "bo"}, tenant="acme")]
    with site.worker():
        for sent in [site.wait_for(id, "sent") for id in ids]:
            refuses(api, sent, attempt=f"{sent.id}.0000000000")
    assert (causes(), causes(OTHER)) == (["refusal"], [])
