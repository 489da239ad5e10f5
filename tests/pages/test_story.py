"""A notice's page, a request's page and the confirmations tell what really happened."""

import re

from handbell import actions
from notices.outcome import Kind
from notices.status import Status
from storage.access import keys
from storage.reads import history

from ..recovery import crashes
from ..support.clock import expire
from .visitor import PERSON, words


def test_each_line_names_who_acted(embedded, visit):
    first = crashes.ambiguous(embedded)
    actions.resolve(first, Status.FAILED, "ann")
    operator = visit(embedded).sign_in()
    assert "the retry repeats it" in operator.read(f"/deliveries/{first}/retry")
    retry = actions.retry(embedded.service, first, "bob").delivery.id
    crashes.settle(embedded, crashes.claim(embedded, retry), Kind.UNKNOWN, "timeout")
    actions.resolve(retry, Status.FAILED, "ann")
    shown = operator.read(f"/deliveries/{first}")
    assert re.findall(r"\(by (\w+)\)", shown) == ["ann", "bob", "bob", "ann"]
    assert "retried (by bob)" in shown
    assert "Operator:" not in shown
    request = operator.read(f"/requests/{history.entry(first).request.id}")
    assert "hq failed, then retried hq failed It failed on hq." in request


def test_a_withdrawn_reminder_says_that_it_never_shows(store, visit):
    fields = {"type": "personal", "channels": ["console"], "send_at": "2100-01-01T00:00:00Z"}
    id = store.queue(to=[PERSON], tenant="acme", **fields)
    request, acme = f"/requests/{history.entry(id).request.id}", visit(store).sign_in("acme")
    asked = acme.read(f"{request}/withdraw")
    assert "1 scheduled notice will never show in the inbox" in asked
    assert "cancels" not in asked
    acme.confirm(f"{request}/withdraw")
    for path in (request, f"/deliveries/{id}"):
        assert re.search("withdrawn at 20.*: it never shows in the inbox", acme.read(path))
        assert "delivered" not in acme.read(path)
    assert "never shown" in acme.read("/deliveries")
    assert "Withdrawn by the tenant" in acme.read(f"/deliveries/{id}")


def test_a_pause_stays_in_the_timelines_of_those_that_it_kept_back(store, visit):
    kept, other = store.queue(tenant="acme"), store.queue(tenant="globex")
    actions.pause("acme", None, "ann")
    operator, acme = visit(store).sign_in(), visit(store).sign_in("acme")
    assert "paused (by ann)" in operator.read(f"/deliveries/{kept}")
    actions.resume("acme", None, "bob")
    later = store.queue(tenant="acme")
    crashes.settle(store, crashes.claim(store, kept, 20), Kind.ACCEPTED)
    story = r"queued .* paused \(by {}\) .* resumed \(by {}\) .* sending"
    assert re.search(story.format("ann", "bob"), operator.read(f"/deliveries/{kept}"))
    assert re.search(story.format(*["an operator"] * 2), acme.read(f"/deliveries/{kept}"))
    for id in (other, later):
        assert "paused" not in operator.read(f"/deliveries/{id}")
    store.configure(delivery={"retention_days": 1})
    store.clock.advance(2 * crashes.DAY)
    store.sweep()
    assert store.sql("SELECT * FROM past_pauses") == []


def test_a_superseded_notice_links_to_the_one_that_stands(store, visit):
    old, _, new = (store.submit(topic="t")["notices"][0]["id"] for _ in range(3))
    assert f'href="/notices/{new}"' in visit(store).sign_in().get(f"/notices/{old}").text


def test_resolve_gives_a_masked_number_and_promises_only_a_retry_that_would_work(embedded, visit):
    id, operator = crashes.ambiguous(embedded, type="sms", to=[PERSON]), visit(embedded).sign_in()
    asked = operator.get(f"/deliveries/{id}/resolve")
    assert re.search(r"Sent to.*43 Attempt", words(asked))
    assert PERSON["phone"] not in asked.text
    assert "You can retry it afterwards" in words(asked)
    expire(embedded, id)
    assert "cannot be retried afterwards" in operator.read(f"/deliveries/{id}/resolve")


def test_a_tenant_is_shown_no_command_setting_or_milestone(embedded, visit):
    result = embedded.submit(type="personal", to=[PERSON], tenant="acme")
    path = f"/notices/{result['notices'][0]['id']}"
    shown = visit(embedded).sign_in("acme").read(path)
    assert not re.search(r"`|milestone|\[channels", shown)
    assert "not set up to send on this channel" in shown
    assert "the e-mail milestone" in visit(embedded).sign_in().read(path)


def test_history_that_cannot_be_read_keeps_its_remedy(embedded, visit):
    id = crashes.ambiguous(embedded)
    embedded.sql("UPDATE deliveries SET reason = 'not_in_channel'")
    shown = visit(embedded).sign_in().read(f"/deliveries/{id}")
    assert "Invite the app to the conversation." in shown
    assert "`" not in shown
    assert "`handbell reconcile`" in embedded.explanation(id)


def test_a_timeline_says_sent_once_and_gives_no_reports_id(embedded, visit):
    id = embedded.queue(type="personal", channels=["text"], to=[PERSON])
    crashes.settle(embedded, crashes.claim(embedded, id, 20), Kind.ACCEPTED)
    operator = visit(embedded).sign_in()
    _, key = keys.create(None)
    for kind in ("sent", "delivered"):
        operator.post(
            f"/v1/deliveries/{id}/reports",
            json={"identity": f"SM123:{kind}", "kind": kind},
            headers={"Authorization": f"Bearer {key}"},
        ).raise_for_status()
    for shown in (operator.read(f"/deliveries/{id}"), embedded.cli("show", id).stdout):
        assert len(re.findall(r":\d\d (?:UTC +)?sent", shown)) == 1
        assert re.search("delivered +Reported by the provider", shown)
        assert "SM123" not in shown


def test_a_skipped_text_shows_no_segments(embedded, visit):
    id = embedded.queue(type="personal", channels=["text"], to=[{"person": "u1"}])
    for shown in (
        visit(embedded).sign_in().read(f"/deliveries/{id}"),
        embedded.cli("show", id).stdout,
    ):
        assert "no_address" in shown
        assert "segment" not in shown


def test_withdrawing_is_offered_only_where_it_changes_something(embedded, visit):
    def settled(kind, *code):
        id = embedded.queue()
        crashes.settle(embedded, crashes.claim(embedded, id, 20), kind, *code)
        return id

    def personal(channel):
        return embedded.queue(type="personal", channels=[channel], to=[{"person": "u1"}])

    operator = visit(embedded).sign_in()
    for name, id, is_offered in (
        ("delivered", settled(Kind.ACCEPTED), False),
        ("without an address", personal("text"), False),
        ("can be retried", settled(Kind.REFUSED, "not_in_channel"), True),
        ("in doubt", settled(Kind.UNKNOWN, "timeout"), True),
        ("queued", embedded.queue(), True),
        ("in the inbox", personal("console"), True),
    ):
        for path in (f"/deliveries/{id}", f"/requests/{history.entry(id).request.id}"):
            assert ("/withdraw" in operator.get(path).text) == is_offered, name


def test_a_batch_with_nothing_queued_does_not_offer_to_cancel_nothing(embedded, visit):
    embedded.submit(type="personal", channels=["console"], to=[PERSON], tenant="acme", batch="b")
    asked = visit(embedded).sign_in("acme").read("/batch/withdraw", name="b")
    assert "Nothing is queued." in asked
    assert "cancels" not in asked
