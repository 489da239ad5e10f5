"""A send that may have happened is settled by asking the provider, and never by guessing."""

import time

import pytest

from handbell import actions, tenants
from handbell.standins import faults
from notices.outcome import Kind
from storage.engine import database
from storage.reads import history

from ..pipeline.support import connect
from ..support.clock import expire, skip_to_revisits
from ..support.site import HQ_TOKEN
from ..support.waiting import wait_until
from . import crashes
from .crashes import PERSON, died_after_sending, died_before_sending, history_reads

HISTORY = "conversations.history"


def test_a_hang_up_is_looked_up_and_a_refused_connection_is_retried(site):
    site.configure(delivery={"retry_base_seconds": 0.2, "retry_cap_seconds": 5})
    site.slack.fail(faults.Drop(stored=True))
    with site.worker():
        dropped = site.wait_for(site.queue("dropped"), "delivered")
        site.slack.stop()
        refused = site.queue("refused")
        wait_until(lambda: "connection_refused" in crashes.details(refused))
        site.slack.start()
        site.wait_for(refused, "delivered")
    assert site.texts() == ["dropped", "refused"]
    assert site.events(dropped.id) == ["queued", "sending", "ambiguous", "delivered"]
    assert dropped.reference == site.slack.posts[0].ts
    assert "ambiguous" not in site.events(refused)


def test_one_read_settles_every_doubt_in_a_conversation(store):
    found = [died_after_sending(store, f"sent {n}") for n in range(3)]
    absent = died_before_sending(store)
    store.sweep()
    assert [store.delivery(id).reference for id in found] == [p.ts for p in store.slack.posts]
    assert {store.notice_status(id) for id in found} == {"delivered"}
    again = store.delivery(absent)
    assert (again.status, again.attempts, again.reason) == ("queued", 1, "not_at_provider")
    assert again.due_at > history.events(absent)[-1].at
    assert history_reads(store) == 1


def test_only_a_post_whose_worker_died_gets_more_than_eight_attempts(embedded):
    orphaned, unanswered = embedded.queue_many(["orphaned", "unanswered"])
    for _ in range(8):
        crashes.claim(embedded, orphaned)
        crashes.settle(embedded, crashes.claim(embedded, unanswered), Kind.UNKNOWN, "timeout")
        embedded.sweep()
    assert embedded.delivery(orphaned).status == "queued"
    assert embedded.delivery(unanswered).reason == "attempts_exhausted"


def test_doubts_that_cannot_be_settled_do_not_hide_the_ones_behind_them(embedded):
    for id in embedded.queue_many([f"n{n}" for n in range(205)], type="sms", to=[PERSON]):
        crashes.claim(embedded, id)
    last = died_after_sending(embedded)
    embedded.sweep()
    assert embedded.delivery(last).status == "delivered"


@pytest.mark.parametrize("skew", [0, -7200, 7200])
def test_a_post_is_found_pages_back_whatever_slacks_clock_says(embedded, skew):
    embedded.slack.clock_skew, embedded.slack.page_size = skew, 5
    id = died_after_sending(embedded)
    for n in range(12):
        embedded.slack.add_post(HQ_TOKEN, "C0OPS", f"chatter {n}")
    embedded.sweep()
    assert (embedded.delivery(id).status, history_reads(embedded)) == ("delivered", 3)


def test_a_direct_message_is_looked_up_in_its_own_conversation(store):
    tenants.connect_slack(store.service, "default", {"token": "xoxb-own"})
    id = died_after_sending(store, type="chat", to=[PERSON])
    store.sweep()
    assert store.delivery(id).status == "delivered"
    reads = [(call.token, call.channel) for call in store.slack.calls if call.method == HISTORY]
    assert reads == [("xoxb-own", "DU0PERSON")]


def test_absence_counts_only_after_the_lease_and_the_delay(store):
    store.configure(delivery={"lookup_delay_seconds": 500, "sweep_seconds": 1000})
    id = died_before_sending(store)
    store.sweep()
    early = store.delivery(id)
    assert (early.status, history_reads(store)) == ("ambiguous", 1)
    assert early.revisit_at - early.updated_at == pytest.approx(499, abs=1)

    store.clock.advance(499)
    store.sweep()
    assert store.delivery(id).status == "queued"


@pytest.mark.parametrize(
    "fault",
    [
        faults.Drop(stored=False),
        faults.RawAnswer(500),
        faults.RawAnswer(200, b'{"ok": true}'),
        faults.RawAnswer(200, b'{"ok": true, "messages": [], "has_more": true}'),
        faults.RateLimit("0.01"),
    ],
    ids=repr,
)
def test_a_read_that_breaks_off_on_its_second_page_proves_nothing(embedded, fault):
    embedded.slack.page_size = 1
    id = died_after_sending(embedded)
    embedded.slack.add_post(HQ_TOKEN, "C0OPS", "chatter")
    embedded.slack.fault_picker = lambda call: fault if history_reads(embedded) >= 2 else None
    embedded.sweep()
    assert embedded.delivery(id).status == "ambiguous"
    assert history_reads(embedded) >= 2


def test_a_post_that_lost_its_marker_is_not_taken_for_absent(embedded):
    embedded.slack.fail(faults.Unmarked())
    id = died_after_sending(embedded)
    embedded.sweep()
    delivery = embedded.delivery(id)
    assert (delivery.status, delivery.reason) == ("ambiguous", "unmarked_post")


def test_a_text_is_never_taken_for_absent(store):
    id = died_before_sending(store, type="sms", to=[PERSON])
    store.sweep()
    assert store.delivery(id).status == "ambiguous"
    assert "public_url" in store.json("show", id)[0]["explanation"]


def test_an_open_question_is_asked_again_at_growing_intervals(store):
    store.configure(delivery={"sweep_seconds": 100})
    store.slack.not_member.add("C0OPS")
    id = died_before_sending(store)
    for wait in (100, 200, 400, 800, 1600, 3200, 3600):
        skip_to_revisits(store)
        began = database.now()
        store.sweep()
        store.sweep()
        assert began <= store.delivery(id).revisit_at - wait <= database.now()
    assert history_reads(store) == 7
    assert store.events(id).count("cannot_tell") == 1


def test_a_rate_limit_on_history_holds_off_every_conversation(embedded):
    embedded.slack.fail(faults.RateLimit("900"), method=HISTORY)
    ids = [died_after_sending(embedded, to=[{"room": room}]) for room in ("ops", "dev")]
    began = time.time()
    embedded.sweep()
    assert history_reads(embedded) == 1
    assert all(embedded.delivery(id).revisit_at >= began + 900 for id in ids)


def test_an_answer_applies_only_to_the_attempt_that_was_asked_about(store):
    first = crashes.claim(store, store.queue())

    def overtake(call):
        if call.method == HISTORY:
            crashes.settle(store, first, Kind.RETRY, "connection_refused")
            crashes.settle(store, crashes.claim(store, first.id), Kind.UNKNOWN, "timeout")

    store.slack.on_call = overtake
    store.sweep()
    delivery = store.delivery(first.id)
    assert (delivery.status, delivery.attempts, delivery.reason) == ("ambiguous", 2, "timeout")


def test_an_absent_delivery_goes_again_only_if_it_is_wanted_and_has_attempts_left(store):
    withdrawn, expired, spent = (died_before_sending(store) for _ in range(3))
    actions.withdraw(history.entry(withdrawn).request.id)
    expire(store, expired)
    store.sql("UPDATE deliveries SET attempts = 24, extra_attempts = 16 WHERE id = ?", spent)
    store.sweep()
    statuses = [store.delivery(id).status for id in (withdrawn, expired, spent)]
    assert statuses == ["cancelled", "expired", "failed"]
    assert store.delivery(spent).reason == "attempts_exhausted"


@pytest.mark.parametrize(
    ("code", "advice"),
    [("missing_scope", "channels:history"), ("not_in_channel", "Invite the app")],
)
def test_unreadable_history_is_warned_of_explained_and_put_right(embedded, code, advice):
    slack = embedded.slack
    if code == "missing_scope":
        slack.scopes.remove("channels:history")
    else:
        slack.not_member.add("C0OPS")
    warnings = [line for line in embedded.cli("check").stdout.splitlines() if "warning" in line]
    assert any(code in line and "ops" in line and "ambiguous" in line for line in warnings)

    slack.fail(faults.Drop(stored=True))
    id, reads = embedded.queue(), history_reads(embedded)
    embedded.configure(delivery={"sweep_seconds": 0.05})
    with embedded.worker():
        embedded.wait_for(id, "ambiguous")
        embedded.sql("UPDATE deliveries SET lease_until = tried_at - 1")
        wait_until(lambda: history_reads(embedded) >= reads + 3)
    assert embedded.delivery(id).status == "ambiguous"
    shown = " ".join(embedded.cli("show", id).stdout.split())
    for words in (code, advice, "`handbell reconcile`", f"`handbell resolve {id} --as delivered`"):
        assert words in shown

    slack.scopes.add("channels:history")
    slack.not_member.clear()
    embedded.sql("UPDATE deliveries SET revisit_at = revisit_at + 3600")
    assert embedded.cli("reconcile").stdout == "Swept: lookups 1.\n"
    assert (embedded.delivery(id).status, embedded.texts()) == ("delivered", ["hello"])


def test_history_that_the_plan_limits_proves_nothing(embedded):
    id = died_after_sending(embedded)
    embedded.slack.hides_history = True
    embedded.sweep()
    delivery = embedded.delivery(id)
    assert (delivery.status, delivery.reason) == ("ambiguous", "history_limited")


@pytest.mark.parametrize(("hours", "status"), [(11.9, "queued"), (12.1, "ambiguous")])
def test_absence_proves_nothing_once_history_may_have_been_trimmed(embedded, hours, status):
    id = crashes.claim(embedded, embedded.queue(), lease_ends_in=-hours * 3600).id
    embedded.sweep()
    assert embedded.delivery(id).status == status


def test_another_workspaces_history_proves_nothing(store):
    connect(store, "default", "xoxb-one-workspace")
    id = died_after_sending(store, type="chat")
    connect(store, "default", "xoxb-another")
    store.sweep()
    delivery = store.delivery(id)
    assert (delivery.status, delivery.reason) == ("ambiguous", "other_credentials")

    connect(store, "default", "xoxb-one-workspace")
    skip_to_revisits(store)
    store.sweep()
    assert store.delivery(id).status == "delivered"


@pytest.mark.parametrize(("is_the_same", "status"), [(True, "queued"), (False, "ambiguous")])
def test_a_new_token_proves_absence_only_if_it_opens_the_same_workspace(store, is_the_same, status):
    store.configure(delivery={"lookup_delay_seconds": 500})
    connect(store, "default", "xoxb-old")
    id = died_before_sending(store, type="chat")
    store.sweep()
    if is_the_same:
        store.slack.rotate("xoxb-old", "xoxb-new")
    connect(store, "default", "xoxb-new")
    store.clock.advance(500)
    store.sweep()
    assert store.delivery(id).status == status
