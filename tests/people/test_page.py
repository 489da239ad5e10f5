"""A person's page, and what the other pages and `show` say of people's wishes."""

import time
from datetime import UTC, datetime, timedelta

from handbell.cli.timeline import print_request
from handbell.people import Records
from handbell.standins import SmtpStandIn
from notices.people import MutedBy
from notices.suppression import Cause, Suppression
from storage import suppressions
from storage.engine import database
from storage.reads import history

from ..pages import conftest
from ..pages.visitor import failed

visit = conftest.visit

PHONE, EMAIL = "+12025550143", "zoe.martin@example.com"
ZOE = {"person": "z/1", "phone": PHONE, "email": EMAIL}


def remember(site, tenant="acme", **fields):
    records = Records(site.service.settings, tenant, MutedBy.APPLICATION)
    records.store(records.checked("z/1", fields))


def suppress(address, cause, **fields):
    with database.transaction():
        suppressions.add(suppressions.digest_of(address), Suppression(cause, time.time(), **fields))


def test_a_tenant_sees_preferences_and_only_the_suppressions_that_it_caused(store, visit):
    remember(store, phone=PHONE, email=EMAIL, muted={"chat": ["slack"]})
    remember(store, "acme 2", phone=PHONE)
    own = store.queue(type="sms", tenant="acme", to=[{"person": "z/1"}])
    suppress(PHONE, Cause.REFUSAL, code="21610", delivery_id=own, until=time.time() + 3600)
    suppress(EMAIL, Cause.NO_MAILBOX, code="5.1.1", delivery_id=store.queue(tenant="globex"))
    suppress(EMAIL, Cause.UNSUBSCRIBE, tenant="acme", category="news")
    suppress(EMAIL, Cause.COMPLAINT, tenant="globex")

    acme, operator = visit(store).sign_in("acme"), visit(store).sign_in()
    seen = acme.read("/people", id="z/1")
    for words in ("slack for chat muted By the application", "21610", "unsubscribed from 'news'"):
        assert words in seen
    for hidden in ("5.1.1", "spam", "555", "martin", "example"):
        assert hidden not in seen
    seen = operator.read("/people", id="z/1", tenant="acme")
    assert "5.1.1" in seen and "spam" not in seen

    assert "z/1 at acme, the person z/1 at acme 2." in operator.read("/deliveries", q="z/1")
    assert 'href="/people?id=z%2F1&amp;tenant=acme"' in acme.get(f"/deliveries/{own}").text
    globex = visit(store).sign_in("globex")
    assert globex.get("/people", params={"id": "z/1", "tenant": "acme"}).status_code == 404
    assert "Nothing matches" in globex.read("/deliveries", q="z/1")


def test_someone_with_notices_and_no_record_has_a_page(embedded, visit):
    suppress(PHONE, Cause.STOP)
    embedded.queue(type="sms", to=[ZOE | {"phone": "+1 (202) 555-0143"}])
    seen = visit(embedded).sign_in().read("/people", id="z/1")
    assert "No record is stored" in seen
    assert "texted STOP" in seen and "text skipped opted_out" in seen


def test_a_mailbox_that_was_spelt_in_two_ways_is_listed_once(embedded, visit):
    with SmtpStandIn() as relay:
        letter = {"channels": ["email"], "body": "{{ text }}"}
        embedded.configure(channels={"email": relay.table()}, types={"letter": letter})
    remember(embedded, email=EMAIL)
    embedded.queue(type="letter", tenant="acme", to=[ZOE | {"email": EMAIL.upper()}])
    suppress(EMAIL, Cause.NO_MAILBOX, code="5.1.1")
    assert visit(embedded).sign_in().read("/people", id="z/1", tenant="acme").count("5.1.1") == 1


def test_the_notice_and_show_give_each_reason(embedded, visit, capsys):
    letter = {"channels": ["email"], "title": "Hello", "body": "{{ text }}"}
    with SmtpStandIn() as relay:
        embedded.configure(channels={"email": relay.table()}, types={"letter": letter})
    visitor = visit(embedded).sign_in("acme")

    def says(words, type, **fields):
        result = embedded.submit(type=type, tenant="acme", to=[ZOE], **fields)
        assert words in visitor.read(f"/notices/{result['notices'][0]['id']}")
        print_request(embedded.service, history.request_by_id(result["id"]), with_events=True)
        assert words in " ".join(capsys.readouterr().out.split())

    says("The request left it out", "sms", channels=[])
    hours = [f"{datetime.now(UTC) + timedelta(hours=shift):%H:%M}" for shift in (-1, 1)]
    remember(embedded, timezone="UTC", quiet_hours=hours)
    says("quiet hours to end, at", "sms")
    remember(embedded, muted={"*": ["text"]})
    says("The application muted text for everything at", "sms")
    suppress(PHONE, Cause.STOP)
    says("texted STOP at", "sms")
    suppress(EMAIL, Cause.UNSUBSCRIBE, tenant="acme", category="letter")
    says("unsubscribed from 'letter' at", "letter")
    suppress(EMAIL, Cause.NO_MAILBOX, code="5.1.1")
    says("no such mailbox (5.1.1)", "letter")


def test_no_page_shows_sensitive_words_or_offers_to_retry_them(embedded, visit):
    code = {"title": "{{ text }}", "body": "{{ text }}", "sensitive": True}
    types = {"code": code | {"channels": ["email"]}, "alert": code}
    with SmtpStandIn() as relay:
        embedded.configure(channels={"email": relay.table()}, types=types)
    ended = failed(embedded, "opensesame")
    file = {"filename": "opensesame.txt", "content_type": "text/plain", "content_base64": "aGk="}
    queued = embedded.queue("opensesame", type="code", to=[ZOE], attachments=[file])
    operator = visit(embedded).sign_in()
    assert "It cannot be retried: its type is sensitive" in operator.read(f"/deliveries/{ended}")
    for id in (queued, ended):
        for path in (f"/deliveries/{id}", f"/deliveries/{id}/retry"):
            html = operator.get(path).text
            assert "its words are never shown" in html
            assert "opensesame" not in html and f'{id}/retry"' not in html
        assert operator.get(f"/deliveries/{id}/html").status_code == 404
