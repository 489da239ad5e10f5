"""What counts as usage, and who may read it."""

from datetime import UTC, datetime

import pytest

from handbell import actions, erasure
from handbell.standins import faults
from notices.outcome import Kind
from notices.status import Status

from ..api.support import fault, served
from ..operators.test_late_word import exhausted, report, resolved, restored, retry
from ..recovery import crashes
from ..timing.support import person
from ..timing.test_digests import comment, texted, with_digest

TEXT = {"type": "sms", "to": [person()]}


def used(site):
    """Messages and segments by channel, over every month and tenant."""
    sql = "SELECT channel, sum(messages), sum(segments) FROM usage GROUP BY channel"
    return {channel: (messages, segments) for channel, messages, segments in site.sql(sql)}


def accept(site, id):
    return crashes.settle(site, crashes.claim(site, id), Kind.ACCEPTED, reference="SM1").id


def test_attempts_count_once_and_what_no_provider_took_counts_nothing(store):
    store.configure(delivery={"retry_base_seconds": 0.001, "retry_cap_seconds": 0.001})
    store.slack.fail(faults.Refuse("request_timeout"), times=2, containing="third time")
    store.slack.fail(faults.Refuse("not_in_channel"), containing="refused")
    lucky, refused = store.queue("third time"), store.queue("refused")
    store.submit(type="personal", to=[{"person": "only-an-inbox"}])
    actions.withdraw(store.submit("withdrawn")["id"], None, None)
    with store.worker():
        store.wait_until_settled()
        assert (store.delivery(lucky).attempts, used(store)) == (3, {"hq": (1, 0)})
        store.wait_for(retry(store, refused), "delivered")
    assert used(store) == {"hq": (2, 0)}


def test_a_failed_receipt_takes_nothing_back_and_its_retry_counts_again(embedded):
    embedded.twilio.receipts = ()
    id = embedded.queue("x" * 161, **TEXT)
    with embedded.worker():
        embedded.wait_for(id, "sent")
    for status in ("sent", "undelivered", "undelivered"):
        report(embedded, id, status, embedded.delivery(id).reference)
    assert (embedded.delivery(id).status, used(embedded)) == ("failed", {"text": (1, 2)})
    accept(embedded, retry(embedded, id))
    assert used(embedded) == {"text": (2, 4)}


def test_a_doubt_counts_only_once_it_is_resolved_as_delivered(embedded):
    resolved(embedded, Status.FAILED)
    id = crashes.ambiguous(embedded, **TEXT)
    assert used(embedded) == {}
    actions.resolve(id, Status.DELIVERED, "an operator")
    assert used(embedded) == {"text": (1, 1)}
    report(embedded, id, "delivered")
    assert used(embedded) == {"text": (1, 1)}


@pytest.mark.parametrize("given_up", [resolved, exhausted, restored])
def test_late_word_counts_once_and_the_retry_that_it_stops_does_not(embedded, given_up):
    id = given_up(embedded)
    again = retry(embedded, id)
    assert used(embedded) == {}
    for status in ("sent", "delivered", "delivered"):
        report(embedded, id, status)
    with embedded.worker():
        embedded.wait_until_settled()
    assert embedded.delivery(again).reason == "retry_not_needed"
    assert used(embedded) == {"text": (1, 1)}


def test_a_digest_counts_as_the_one_message_that_it_is(embedded):
    with_digest(embedded)
    for n in range(5):
        comment(embedded, f"c{n}")
    embedded.clock.advance(600)
    assert len(texted(embedded)) == 1
    assert used(embedded) == {"text": (1, 1)}


def test_erasure_leaves_what_is_to_be_billed(embedded):
    accept(embedded, embedded.queue(tenant="acme", type="sms", to=[person(person="ana")]))
    assert erasure.erase_person("acme", "ana")["notices"] == 1
    assert erasure.erase_tenant("acme", "an operator", 30)["finished"]
    assert used(embedded) == {"text": (1, 1)}


def test_each_tenant_reads_its_own_month_and_an_operator_reads_all(store):
    store.clock.set(datetime(2031, 1, 31, 23, 50, tzinfo=UTC))
    accept(store, store.queue("x" * 161, tenant="acme", **TEXT))
    accept(store, store.queue(tenant="acme"))
    accept(store, store.queue(tenant="globex", **TEXT))
    taken_next_month = store.queue(tenant="acme", **TEXT)
    store.clock.advance(900)
    accept(store, taken_next_month)
    january = {"hq": {"messages": 1}, "text": {"messages": 1, "segments": 2}}
    with served(store) as api:
        assert api.acme.read("/v1/usage", month="2031-01") == january
        assert api.operator.read("/v1/usage", month="2031-01", tenant="acme") == january
        assert api.acme.read("/v1/usage") == {"text": {"messages": 1, "segments": 1}}
        assert api.globex.read("/v1/usage") == {}
        rows = api.operator.read("/v1/usage/tenants", month="2031-01")["items"]
        assert api.globex.read("/v1/usage/tenants", month="2031-01")["items"] == rows[2:]
        for month in ("", "2031-1", "2031-13", "2031-01-01", "2031-01\n", "\0"):
            answer = api.acme.get("/v1/usage", params={"month": month})
            assert fault(answer) == (422, "invalid", "month")
    assert [tuple(row.values()) for row in rows] == [
        ("2031-01", "acme", "hq", 1, 0),
        ("2031-01", "acme", "text", 1, 2),
        ("2031-01", "globex", "text", 1, 1),
    ]
    assert store.json("usage", "--month", "2031-01") == rows
    table = store.cli("usage", "--month", "2031-01", "--tenant", "globex").stdout
    assert table.split() == [
        "MONTH",
        "TENANT",
        "CHANNEL",
        "MESSAGES",
        "SEGMENTS",
        "2031-01",
        "globex",
        "text",
        "1",
        "1",
    ]
