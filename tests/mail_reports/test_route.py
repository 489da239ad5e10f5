"""Reports on mail, from the hook to the delivery."""

import html
from base64 import b64encode
from contextlib import contextmanager
from itertools import permutations

import pytest

from handbell.http.app import create_app
from handbell.standins.smtp import SmtpStandIn
from handbell.standins.smtp_session import Drop, Stage
from notices.errors import SetupError
from storage import counters
from storage.reads import history

from ..api.support import ANA, answer, connect, head, problem, served
from ..pages.visitor import Visitor
from ..support.waiting import wait_until
from . import samples
from .samples import ADDRESS, SUBSCRIBE_URL, feedback, notice, postmark, ses, ses_bounce

PASSWORD = "sésame:ouvre-toi"
TYPES = {"letter": {"channels": ["email"], "body": "{{ text }}"}}


@contextmanager
def with_mail(site):
    with SmtpStandIn() as site.relay:
        site.environment["MAIL_HOOK_SECRET"] = PASSWORD
        table = {**site.relay.table(), "hook_secret_env": "MAIL_HOOK_SECRET"}
        site.configure(channels={"email": table}, types=TYPES)
        with served(site) as api:
            yield api


@pytest.fixture
def api(embedded):
    with with_mail(embedded) as api:
        yield api


@pytest.fixture
def each_api(store):
    with with_mail(store) as api:
        yield api


def queue(site, address=ADDRESS):
    return site.queue(type="letter", to=[{"person": "zoe", "email": address}])


def mailed(site, status="sent"):
    id = queue(site)
    with site.worker():
        return id, site.wait_for(id, status).attempt.id


def post(api, body):
    answered = api.nobody.post("/hooks/email", content=body, auth=("anyone", PASSWORD))
    assert answered.status_code == 204, answered.text


def standing(site, id):
    delivery = site.delivery(id)
    return delivery.status, delivery.reason


def reported(id):
    return [event.kind for event in history.events_of([id])[id] if event.identity]


def counted(name, *labels):
    return counters.totals().get((name, *labels), 0)


def test_a_bounce_fails_a_mail_once_and_keeps_none_of_its_prose(each_api):
    id, attempt = mailed(each_api.site)
    post(each_api, notice(attempt, "delayed", "4.4.1"))
    assert standing(each_api.site, id) == ("sent", None)

    for _ in range(2):
        post(each_api, notice(attempt, body="x" * 3_000_000))

    assert standing(each_api.site, id) == ("failed", "5.1.1")
    assert reported(id) == ["delayed", "failed"]
    shown = each_api.operator.read(f"/v1/deliveries/{id}")
    assert "does not exist" in shown["explanation"] and ADDRESS not in str(shown["events"])
    assert counted("unmatched_reports", "email") == 0


def test_reports_settle_mail_that_is_in_doubt(api):
    site = api.site
    site.relay.fail(Stage.DOT, Drop(stored=True), times=None)
    cases = [
        (lambda attempt: notice(attempt, "relayed", "2.0.0"), ("sent", None)),
        (lambda attempt: ses(attempt, "Delivery"), ("delivered", None)),
        (lambda one: postmark(one, "Bounce", Type="DMARCPolicy"), ("failed", "dmarc_failed")),
    ]
    with site.worker():
        for report, expected in cases:
            doubted = site.wait_for(queue(site), "ambiguous")
            post(api, report(doubted.attempt.id))
            assert standing(site, doubted.id) == expected
    assert site.sql("SELECT 1 FROM last_times WHERE name = 'sender_fault:email:dmarc_failed'")


def test_word_that_it_was_sent_never_contradicts_the_bounce_of_the_same_attempt(api):
    site = api.site
    with site.worker():
        for number, order in enumerate(permutations(range(3))):
            sent = site.wait_for(queue(site, f"zoe{number}@example.com"), "sent")
            attempt = sent.attempt.id
            bounce = ses_bounce(attempt, "Permanent", "NoEmail")
            bodies = [ses(attempt, "Send"), notice(attempt, "delayed"), bounce]
            for place in order:
                post(api, bodies[place])
            assert standing(site, sent.id) == ("failed", "5.1.1")


def test_a_bounce_may_come_before_the_relay_has_answered(api):
    site, id = api.site, queue(api.site)
    site.relay.on_mail = lambda mail: post(api, notice("none", envelope=mail.options["ENVID"]))
    with site.worker():
        wait_until(lambda: counted("attempts", "email", "accepted"))
    assert standing(site, id) == ("failed", "5.1.1")


def test_a_complaint_counts_once_even_after_a_final_status(api):
    id, attempt = mailed(api.site)
    post(api, ses(attempt, "Delivery"))
    for body in (ses(attempt, "Complaint"), ses(attempt, "Complaint"), feedback(attempt)):
        post(api, body)
    assert standing(api.site, id) == ("delivered", None)
    assert reported(id) == ["delivered", "complaint"]
    assert counted("complaints", "email") == 1


def test_what_names_no_attempt_of_a_mail_changes_nothing_and_is_counted(api):
    site = api.site
    id, attempt = mailed(site)
    site.twilio.receipts = ()
    with site.worker():
        text = site.wait_for(site.queue(type="sms", to=[ANA]), "sent")
    bodies = [
        notice(f"{id}.0000000000"),
        notice(f"dlv_{'0' * 24}.0000000000"),
        notice(text.attempt.id),
        samples.auto_reply(attempt),
        b"\xff\0",
    ]
    for body in bodies:
        post(api, body)
    assert counted("unmatched_reports", "email") == len(bodies)
    assert reported(id) == [] and standing(site, id) == standing(site, text.id) == ("sent", None)


def test_an_earlier_attempt_of_the_same_mail_is_believed(api):
    api.site.relay.fail(Stage.DATA, Drop(stored=False))
    id, latest = mailed(api.site)
    [earlier] = {event.attempt for event in history.events_of([id])[id]} - {None, latest}
    post(api, notice(earlier, "delivered", "2.0.0"))
    assert standing(api.site, id) == ("delivered", None)


def test_the_password_is_checked_first_and_then_the_size(api):
    def login(password):
        return "Basic " + b64encode(f"user:{password}".encode()).decode()

    wrong = ["", "Basic", "Basic a", login(""), login("sésame"), "Bearer" + login(PASSWORD)[5:]]
    for header in wrong:
        refused = api.nobody.post("/hooks/email", headers={"Authorization": header})
        problem(refused, 401)
        assert refused.headers["WWW-Authenticate"].startswith("Basic realm=")

    too_long = f"Content-Length: {10 * 1024 * 1024 + 1}"
    for password, expected in (("wrong", 401), (PASSWORD, 413)):
        with connect(api.site) as connection:
            header = f"Authorization: {login(password)}"
            connection.sendall(head("POST /hooks/email", None, header, too_long))
            assert answer(connection)[0] == expected
    wait_until(lambda: counted("refused_callbacks") == len(wrong) + 2)


def test_with_no_secret_named_nobody_gets_in(embedded):
    with served(embedded) as api:
        problem(api.nobody.post("/hooks/email", auth=("", "")), 401)


def test_a_secret_that_is_not_set_stops_the_server(embedded):
    with SmtpStandIn() as relay:
        embedded.configure(channels={"email": {**relay.table(), "hook_secret_env": "UNSET"}})
    with pytest.raises(SetupError, match=r"channels\.email\.hook_secret_env .* export UNSET"):
        create_app(embedded.service)


def test_a_request_to_confirm_is_shown_to_operators_until_it_expires_or_events_come(each_api):
    site = each_api.site

    def is_shown(visitor):
        return html.escape(SUBSCRIBE_URL) in visitor.get("/").text

    with Visitor(site.http_url) as operator, Visitor(site.http_url) as tenant:
        post(each_api, samples.subscription())
        post(each_api, notice("another's"))
        assert is_shown(operator.sign_in()) and not is_shown(tenant.sign_in("acme"))
        assert SUBSCRIBE_URL in site.cli("status").stdout

        site.sql("UPDATE hook_confirmations SET asked_at = asked_at - 2 * 86400")
        assert not is_shown(operator)

        post(each_api, samples.subscription())
        assert is_shown(operator)
        post(each_api, ses("another's", "Send"))
        assert not is_shown(operator)


def test_a_report_on_an_attempt_that_a_restore_forgot_is_heard(api, embedded):
    id = queue(embedded)
    delivered = postmark(f"{id}.0123456789", "Delivery")
    post(api, delivered)
    assert standing(embedded, id) == ("queued", None)

    embedded.sql("INSERT INTO kept_back VALUES (?)", id)
    post(api, delivered)
    assert standing(embedded, id) == ("delivered", None)
