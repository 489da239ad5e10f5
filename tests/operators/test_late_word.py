"""A provider's word that contradicts how a delivery ended is shown, and stops a second copy."""

import time
from itertools import permutations

import pytest

from channels.text import twilio_reports
from handbell import actions, restore
from handbell.standins import faults
from notices.errors import Conflict
from notices.outcome import Kind
from notices.status import Status
from reconcile import reports
from storage.reads import history

from ..api.support import problem
from ..pages.visitor import Visitor
from ..recovery import crashes
from ..recovery.crashes import PERSON

TEXT = {"type": "sms", "to": [PERSON]}


def report(site, id, status, sid="SM1"):
    reports.record(id, twilio_reports.report(sid, status, None), site.service.settings.delivery)


def retry(site, id):
    return actions.retry(site.service, id, "an operator").delivery.id


def resolved(site, status=Status.FAILED):
    return actions.resolve(crashes.ambiguous(site, **TEXT), status, "an operator").id


def restored(site):
    id = site.queue(**TEXT)
    list(restore.give_up(time.time() + 1, "an operator", preview=False))
    return id


def exhausted(site):
    id = site.queue(**TEXT)
    site.sql("UPDATE deliveries SET attempts = 7 WHERE id = ?", id)
    return crashes.settle(site, crashes.claim(site, id), Kind.RETRY, "refused").id


def held_too_long(site):
    id = crashes.settle(site, crashes.claim(site, site.queue(**TEXT)), Kind.BLOCKED, "20003").id
    site.clock.advance(2 * crashes.DAY)
    site.sweep()
    return id


def test_a_text_resolved_as_failed_and_then_reported_delivered_goes_once(each_api):
    site = each_api.site
    site.twilio.fail(faults.Drop(stored=True))
    id = site.queue(**TEXT)
    with site.worker():
        site.wait_for(id, "ambiguous")
    actions.resolve(id, Status.FAILED, "an operator")
    report(site, id, "delivered")
    for n in range(55):
        report(site, id, "progress", f"SM{n}")
    assert "delivered" not in site.events(id)

    cause = "the provider reported it as delivered, so a retry would repeat it"
    assert problem(each_api.operator.post(f"/v1/deliveries/{id}/retry"), 409) == cause
    for filters in ((id,), ("--reason", "resolved_by_operator"), ("--status", "failed")):
        done = site.cli("retry", *filters, "--yes", exit=None)
        assert cause in done.stdout + done.stderr
    assert site.sql("SELECT id FROM deliveries") == [(id,)]
    assert len(site.twilio.messages) == 1


@pytest.mark.parametrize(
    ("verdict", "status", "word"),
    [(Status.FAILED, "delivered", "delivered"), (Status.DELIVERED, "undelivered", "failed")],
)
def test_a_contradiction_is_shown_wherever_the_status_is(api, verdict, status, word):
    site = api.site
    id = resolved(site, verdict)
    report(site, id, status)
    _, notice, request = history.entry(id)
    reason = f"resolved_by_operator_but_reported_{word}"
    for command in (("list",), ("show", request.id)):
        assert reason in site.cli(*command).stdout
    shown = api.operator.read(f"/v1/deliveries/{id}")
    assert (shown["status"], shown["reason"]) == (verdict, reason)
    assert f"resolved it as {verdict}. But the provider has since" in shown["explanation"]
    for path in ("deliveries?reason=resolved_by_operator", f"requests/{request.id}"):
        assert reason in api.operator.get(f"/v1/{path}").text
    with Visitor(site.http_url) as operator:
        operator.sign_in()
        for path in ("/deliveries", f"/notices/{notice.id}", f"/requests/{request.id}"):
            assert f"{verdict} reported {word}" in operator.read(path)
        assert "/retry" not in operator.get(f"/notices/{notice.id}").text


@pytest.mark.parametrize("ended", [resolved, restored, exhausted, held_too_long])
def test_word_that_it_was_sent_bars_a_retry_until_it_is_reported_failed(embedded, ended):
    id = ended(embedded)
    was = embedded.delivery(id)
    assert was.status == "failed"
    report(embedded, id, "sent")
    with pytest.raises(Conflict, match="reported it as sent"):
        retry(embedded, id)
    report(embedded, id, "undelivered")
    assert embedded.delivery(id).reason == was.reason
    assert embedded.delivery(retry(embedded, id)).status == "queued"


def test_the_order_of_the_reports_does_not_matter(embedded):
    for last, outcome in {"undelivered": "", "delivered": "_but_reported_delivered"}.items():
        for statuses in permutations({"sent", "undelivered", "queued", last}):
            id = resolved(embedded)
            for status in statuses:
                report(embedded, id, status)
            assert embedded.delivery(id).reason == f"resolved_by_operator{outcome}", statuses


def test_a_failure_that_the_provider_reported_yields_only_to_delivery_or_another_message(embedded):
    def after(*later):
        id = crashes.ambiguous(embedded, **TEXT)
        for status, sid in (("undelivered", "SM1"), *later):
            report(embedded, id, status, sid)
        return embedded.delivery(id).reason

    assert after(("sent", "SM1")) == "undelivered"
    assert after(("delivered", "SM1")) == "undelivered_but_reported_delivered"
    assert after(("sent", "SM2"), ("failed", "SM1")) == "undelivered_but_reported_sent"
    assert after(("sent", "SM2"), ("failed", "SM2")) == "undelivered"


def test_a_bulk_retry_still_leaves_out_what_was_resolved_and_then_reported_failed(embedded):
    id = resolved(embedded)
    for status in ("sent", "undelivered"):
        report(embedded, id, status)
    assert embedded.cli("retry", "--status", "failed", "--yes").stdout.splitlines() == [
        "1 left out: it may have been sent; to retry it, add --reason resolved_by_operator",
        "0 retried.",
    ]


def test_word_that_comes_after_the_retry_was_made_stops_it(store):
    id = resolved(store)
    again = retry(store, id)
    report(store, id, "delivered")
    assert (store.delivery(again).status, store.notice_status(id)) == ("delivered", "delivered")
    assert "This retry was stopped" in store.cli("show", again).stdout
    with store.worker():
        store.wait_for(store.queue(), "delivered")
    assert not store.twilio.messages


def test_a_stopped_retry_follows_the_first_message_and_can_be_retried_if_that_fails(embedded):
    id = resolved(embedded)
    again = retry(embedded, id)
    report(embedded, id, "sent")
    assert (embedded.delivery(again).status, embedded.delivery(again).reference) == ("sent", "SM1")
    report(embedded, id, "undelivered")
    assert (embedded.delivery(again).status, embedded.notice_status(id)) == ("failed", "failed")
    assert embedded.delivery(retry(embedded, again)).status == "queued"


def test_a_stopped_retry_can_be_retried_when_its_own_poll_finds_the_failure(embedded):
    id = resolved(embedded)
    again = retry(embedded, id)
    report(embedded, id, "sent")
    report(embedded, again, "undelivered")
    assert embedded.delivery(retry(embedded, again)).status == "queued"


def test_a_retry_that_is_being_sent_gets_no_further_attempt(embedded):
    id = resolved(embedded)
    claimed = crashes.claim(embedded, retry(embedded, id), lease_ends_in=600)
    report(embedded, id, "sent")
    assert crashes.settle(embedded, claimed, Kind.RETRY, "20429").status == "sent"
    assert not embedded.sql("SELECT 1 FROM work")


def test_word_of_the_first_delivery_reaches_the_retry_of_its_retry(embedded):
    def failed_twice():
        id = resolved(embedded)
        claimed = crashes.claim(embedded, retry(embedded, id))
        return id, crashes.settle(embedded, claimed, Kind.REFUSED, "21408").id

    first, second = failed_twice()
    report(embedded, first, "delivered")
    with pytest.raises(Conflict, match="an earlier delivery of this message as delivered"):
        retry(embedded, second)

    first, second = failed_twice()
    third = retry(embedded, second)
    report(embedded, first, "delivered")
    assert embedded.delivery(third).status == "delivered"


@pytest.mark.parametrize("is_retried", [False, True])
def test_a_late_acceptance_counts_as_word_that_it_went(embedded, is_retried):
    late = crashes.claim(embedded, embedded.queue())
    embedded.slack.not_member.add("C0OPS")
    embedded.sweep()
    actions.resolve(late.id, Status.FAILED, "an operator")
    again = is_retried and retry(embedded, late.id)
    noted = crashes.settle(embedded, late, Kind.ACCEPTED, reference="1700000000.000100")
    assert noted.reason == "resolved_by_operator_but_reported_delivered"
    if again:
        assert embedded.delivery(again).status == "delivered"
    else:
        with pytest.raises(Conflict, match="reported it as delivered"):
            retry(embedded, late.id)
