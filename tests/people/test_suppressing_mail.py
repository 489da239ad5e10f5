"""Bounces and complaints, and the commands that show and lift suppressions."""

import json

import pytest

from channels.mail import DECLARATION, replies
from channels.mail.hook import read
from channels.mail.replies import Envelope, Reply, Step
from notices.suppression import Cause, Suppression
from storage import suppressions
from storage.engine import database

from ..api.support import PHONE
from ..mail_reports import samples
from ..mail_reports.samples import ADDRESS, notice, postmark, ses, ses_bounce
from ..mail_reports.test_route import mailed, post, with_mail

A = "dlv_0123456789abcdef01234567.89abcdef01"
MISSING = [
    f"550 5.1.1 <{ADDRESS}>: Recipient address rejected: User unknown in relay recipient table",
    "550 5.1.1 The email account that you tried to reach does not exist. Please try "
    "double-checking the recipient's email address. https://support.example.com/spam",
    "550 5.1.1 No such user here (mx.spam-policy.example.net)",
    "550 5.1.10 RESOLVER.ADR.RecipientNotFound; Recipient not found by SMTP address lookup",
    "551 5.1.6 The user has moved",
]
OTHER_CAUSES = [
    "550 No such user",
    "550 5.1.1 <notify@example.com>: Sender address rejected: User unknown",
    "550 5.1.1 Blocked by local policy",
    "550 5.1.1 Mailbox full",
    "550 5.1.1 Domain not found",
    "550 5.1.1 Remote MTA does not support STARTTLS",
    "550 5.1.1 The next server said: 554 5.7.1 No",
    "556 5.1.10 Recipient address has null MX",
    "550 5.1.2 Host unknown",
    "550 5.2.1 Disabled",
    "552 5.2.2 Over quota",
    "554 5.7.1 User unknown",
    "450 4.1.1 User unknown",
]


def answered(line, step=Step.RECIPIENT):
    reply = Reply(int(line[:3]), (line[4:],))
    return replies.failure(step, reply, Envelope("notify@example.com", ADDRESS))


@pytest.mark.parametrize("line", MISSING + OTHER_CAUSES)
def test_only_a_clear_word_that_the_mailbox_is_missing_suppresses(line):
    reports = [
        notice(A, status=f"5.0.0\nDiagnostic-Code: smtp; {line}"),
        ses_bounce(A, "Permanent", "General", diagnosticCode=f"smtp; {line}"),
        postmark(A, "Bounce", Type="HardBounce", Details=f"smtp;{line}"),
    ]
    codes = [answered(line).code, *(read(body).report.code for body in reports)]
    assert [code in DECLARATION.suppresses for code in codes] == [line in MISSING] * 4


def test_a_missing_mailbox_that_may_be_anothers_suppresses_nothing():
    assert answered(OTHER_CAUSES[1])[:2] == ("blocked", "sender_refused")
    forwarded = samples.ses_event(
        A,
        "Bounce",
        bounceType="Permanent",
        bouncedRecipients=[{"emailAddress": "member@example.net", "status": "5.1.1"}],
    )
    forwarded["mail"]["destination"] = [ADDRESS]
    reports = [
        notice(A).replace(f"rfc822; {ADDRESS}".encode(), b"rfc822; member@example.net"),
        notice(A, status="5.1.1\nDiagnostic-Code: smtp; 550 5.7.1 No"),
        ses_bounce(A, "Transient", "General", action="failed", status="5.1.1"),
        json.dumps(forwarded).encode(),
    ]
    codes = {read(body).report.code for body in reports}
    codes |= {answered("550 5.1.1 <notify@example.com> unknown").code}
    assert codes | {answered("550 5.1.1 Unknown", Step.DOT).code} == {"address_refused"}


def reason_for(site, address=ADDRESS, tenant="default", type="letter"):
    id = site.queue(type=type, tenant=tenant, to=[{"person": "any", "email": address}])
    return site.delivery(id).reason


def test_a_missing_mailbox_is_suppressed_for_all_whether_refused_or_bounced(store):
    with with_mail(store) as api:
        id = store.queue(type="letter", to=[{"person": "una", "email": "unknown@example.com"}])
        _, attempt = mailed(store)
        with store.worker():
            store.wait_for(id, "failed")
        post(api, ses(attempt, "Delivery"))
        post(api, notice(attempt))
        for address in ("Unknown@EXAMPLE.com", ADDRESS):
            assert reason_for(store, address, "globex") == "suppressed"

        [shown] = store.json("suppression", "lift", " UNKNOWN@example.com")
        assert (shown["cause"], shown["code"], shown["delivery"]) == ("no_mailbox", "5.1.1", id)
        assert reason_for(store, "unknown@example.com") is None


def test_only_the_tenant_whose_mail_bounced_is_told_when_and_how(store):
    def explanation(tenant):
        result = store.submit(type="letter", tenant=tenant, to=[{"person": "a", "email": ADDRESS}])
        return result["notices"][0]["channels"]["email"]["explanation"]

    with with_mail(store) as api:
        _, attempt = mailed(store)
        post(api, notice(attempt))
    assert "UTC" in explanation("default") and "5.1.1" in explanation("default")
    assert explanation("globex") == "There is no such mailbox. An operator can lift that."


def test_a_complaint_suppresses_for_its_tenant_even_after_a_final_status(embedded):
    with with_mail(embedded) as api:
        embedded.configure(types={"reset": {"channels": ["email"], "body": "a", "required": True}})
        _, attempt = mailed(embedded)
        post(api, ses(attempt, "Delivery"))
        post(api, ses(attempt, "Complaint"))
    assert reason_for(embedded) == "suppressed"
    assert reason_for(embedded, tenant="globex") is reason_for(embedded, type="reset") is None


def test_a_persons_own_word_is_lifted_only_when_it_is_picked_out(embedded):
    site = embedded
    with database.transaction():
        for one in (
            Suppression(Cause.STOP, 1),
            Suppression(Cause.REFUSAL, 1, until=database.now() + 600),
            Suppression(Cause.UNSUBSCRIBE, 1, "acme", "news"),
            Suppression(Cause.UNSUBSCRIBE, 1, "acme", "tips"),
            Suppression(Cause.UNSUBSCRIBE, 1, "globex", "news"),
        ):
            suppressions.add(suppressions.digest_of(PHONE), one)

    done = site.cli("suppression", "lift", "+1 (202) 555-0143")
    assert done.stdout == "Lifted: refusal, for all tenants.\n" and "--cause stop" in done.stderr
    site.cli("suppression", "lift", PHONE, exit=1)
    assert len(site.json("suppression", "lift", PHONE, "--tenant=acme", "--category=news")) == 1
    assert len(site.json("suppression", "lift", PHONE, "--cause", "stop")) == 1
    left = {(one["tenant"], one["category"]) for one in site.json("suppression", "show", PHONE)}
    assert left == {("acme", "tips"), ("globex", "news")}
    assert "1970-01-01 00:00:01 UTC" in site.cli("suppression", "show", PHONE).stdout
    assert "no country code" in site.cli("suppression", "show", "2025550143", exit=1).stderr
