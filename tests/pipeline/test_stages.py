"""Dispatch, gate, claim, send and settle, from a stored request to a provider's record."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from threading import Event, Timer

import pytest

from actors.pipeline import Pipeline
from actors.runtime.local_broker import LocalBroker
from handbell import actions
from handbell.standins import faults
from notices.times import timestamp
from storage.engine import listener
from storage.reads import history

from ..support.waiting import wait_until


def test_a_request_is_posted_once_and_recorded(site):
    with site.worker():
        id = site.queue("disk full")
        delivery = site.wait_for(id, "delivered")
    [post] = site.slack.posts
    assert (post.channel, post.text, post.ts) == ("C0OPS", "disk full", delivery.reference)
    assert site.events(id) == ["queued", "sending", "delivered"]
    assert site.notice_status(id) == "delivered"


def test_a_passing_fault_is_retried_with_the_same_words(site):
    site.slack.fail(faults.Refuse("request_timeout"), times=2)
    id = site.queue("R&D")
    with site.worker():
        assert site.wait_for(id, "delivered").attempts == 3
    assert [call.text for call in site.slack.calls] == ["R&amp;D"] * 3
    assert len(site.slack.posts) == 1


def test_only_a_clear_yes_from_slack_counts_as_delivered(site):
    site.configure(delivery={"sweep_seconds": 60})
    site.slack.fail(faults.Refuse("channel_not_found"), containing="refused")
    site.slack.fail(faults.RawAnswer(200, b"<html>"), containing="html")
    site.slack.fail(faults.RawAnswer(200), containing="empty")
    refused, html, empty = site.queue_many(["refused", "html", "empty"])
    with site.worker():
        assert site.wait_for(refused, "failed").reason == "channel_not_found"
        site.wait_for(html, "ambiguous")
        site.wait_for(empty, "ambiguous")
    assert sum(call.method == "chat.postMessage" for call in site.slack.calls) == 3


def test_a_delivery_that_always_fails_backs_off_and_leaves_one_dead_letter(site):
    site.configure(delivery={"retry_base_seconds": 0.04, "retry_cap_seconds": 0.5})
    site.slack.fail(faults.Refuse("request_timeout"), times=None)
    id = site.queue()
    with site.worker():
        delivery = site.wait_for(id, "failed")
        wait_until(lambda: site.service.dead_letters().counts().get("chat"))
    assert (delivery.reason, delivery.attempts) == ("attempts_exhausted", 8)
    starts = [call.at for call in site.slack.calls]
    assert len(starts) == 8
    for attempt, (before, after) in enumerate(pairwise(starts)):
        assert after - before >= 0.8 * min(0.04 * 2**attempt, 0.5)
    assert site.json("dead-letters") == [{"queue": "chat", "delivery": id, "cleared": False}]


def test_the_stored_wait_is_the_back_off_or_the_providers_delay_if_longer(store):
    store.configure(delivery={"retry_base_seconds": None, "retry_cap_seconds": None})
    store.slack.fail(faults.Refuse("request_timeout"), containing="plain")
    store.slack.fail(faults.RateLimit("900"), containing="limited")
    waits = {}
    with store.worker():
        for text in ("plain", "limited"):
            id = store.queue(text)
            wait_until(lambda id=id: store.events(id) == ["queued", "sending", "queued"])
            waits[text] = store.delivery(id).due_at - history.events(id)[-1].at
    assert 24 <= waits["plain"] <= 36
    assert waits["limited"] == pytest.approx(900)


def test_a_process_fills_its_slots_and_no_more(site):
    site.slack.fail(faults.Hang(stored=False), times=None)
    site.queue_many([f"n{n}" for n in range(30)])
    with site.worker():
        wait_until(lambda: site.slack.in_flight == 4)
        assert site.sql("SELECT count(*) FROM deliveries WHERE status = 'sending'") == [(4,)]
        site.slack.heal()
        site.slack.latency = 0.02
        site.slack.release()
        site.wait_until_settled()
    assert site.slack.most_in_flight == 4
    assert set(Counter(site.texts()).values()) == {1}


def test_a_slow_call_keeps_only_its_own_slot(site):
    site.slack.fail(faults.Hang(stored=False), containing="slow")
    slow, *others = site.queue_many(["slow", *(f"n{n}" for n in range(12))])
    with site.worker():
        for id in others:
            site.wait_for(id, "delivered")
        assert site.delivery(slow).status == "sending"
        site.slack.release()


def test_chat_that_hangs_does_not_starve_text(site):
    site.slack.fail(faults.Hang(stored=False), times=None)
    site.queue_many([f"n{n}" for n in range(40)])
    with site.worker():
        wait_until(lambda: site.slack.in_flight == 4)
        site.queue(type="sms", to=[{"person": "u1", "phone": "+12025550143"}])
        wait_until(lambda: site.twilio.messages)
        assert len(site.slack.calls) == 4
        site.slack.heal()
        site.slack.release()


def test_a_dripping_answer_ends_at_the_deadline_as_unknown(store):
    store.configure(delivery={"call_timeout_seconds": 0.4, "sweep_seconds": 60})
    store.slack.fail(faults.Drip(60))
    id = store.queue()
    with store.worker():
        assert store.wait_for(id, "ambiguous", timeout=20).reason == "timeout"


def test_nothing_is_sent_before_its_time_or_after_its_expiry(site):
    due = time.time() + 0.8
    later = site.queue("later", send_at=timestamp(due))
    stale = site.queue("stale", expires_at=timestamp(time.time() - 1))
    with site.worker():
        site.wait_for(later, "delivered")
        site.wait_for(stale, "expired")
    assert site.texts() == ["later"]
    assert site.slack.calls[0].at >= due
    assert site.notice_status(stale) == "no_channel"


@pytest.mark.parametrize(
    ("removal", "reason"),
    [({"hq": None}, "not_available"), ({"hq": {"rooms": {"ops": None}}}, "no_mapping")],
)
def test_what_was_removed_from_the_config_since_routing_is_skipped(store, removal, reason):
    id = store.queue()
    store.configure(channels=removal)
    with store.worker():
        assert store.wait_for(id, "skipped").reason == reason
    assert not store.slack.calls


@pytest.mark.parametrize("status", ["delivered", "cancelled"])
def test_after_a_withdrawal_in_mid_call_success_stands_and_a_retry_is_cancelled(store, status):
    result = store.submit()
    id = result["notices"][0]["deliveries"][0]["id"]
    answers = []
    store.slack.on_call = lambda call: answers.append(actions.withdraw(result["id"]))
    if status == "cancelled":
        store.slack.fail(faults.Refuse("request_timeout"))
    with store.worker():
        store.wait_for(id, status)
    assert [answer.too_late for answer in answers] == [[id]]
    assert store.notice_status(id) == "withdrawn"


def test_a_stale_item_cannot_cut_a_back_off_short(store):
    store.configure(delivery={"retry_base_seconds": 600, "retry_cap_seconds": 600})
    store.slack.fail(faults.Refuse("request_timeout"))
    id = store.queue()
    first_item = store.delivery(id).item
    with store.worker() as pipeline:
        wait_until(lambda: store.events(id) == ["queued", "sending", "queued"])
        waiting = store.delivery(id)
        pipeline.gate([first_item])
    assert store.delivery(id) == waiting
    assert len(store.slack.calls) == 1


def test_of_racing_claims_one_wins_and_the_others_say_that_they_lost(store, caplog):
    caplog.set_level("INFO", "actors")
    id = store.queue()
    [queued] = history.peek([id])
    store.sql("DELETE FROM work")
    store.configure(delivery={"concurrency": 8})
    pipeline = Pipeline(store.service, LocalBroker())
    with ThreadPoolExecutor(8) as racers:
        list(racers.map(pipeline.claim, [[queued]] * 8))
    pipeline.slots["chat"].drain()
    assert len(store.slack.posts) == 1
    assert Counter(r.message[:9] for r in caplog.records) == {"claim won": 1, "claim los": 7}


def test_a_claim_repeats_the_gates_conditions(store):
    id = store.queue(expires_at=timestamp(time.time() + 60))
    [passed_the_gate] = history.peek([id])
    store.clock.advance(60)
    Pipeline(store.service, LocalBroker()).claim([passed_the_gate])
    assert store.delivery(id).status == "expired"
    assert not store.slack.calls


def test_sigterm_settles_the_calls_in_flight_and_keeps_the_rest(site):
    site.slack.fail(faults.Hang(stored=False), times=4)
    site.queue_many([f"n{n}" for n in range(20)])
    worker = site.spawn_worker()
    wait_until(lambda: site.slack.in_flight == 4)
    worker.terminate()
    wait_until(lambda: "draining" in site.logs())
    site.slack.release()
    assert worker.wait(30) == 0
    counts = site.sql("SELECT status, count(*) FROM deliveries GROUP BY status ORDER BY status")
    assert counts == [("delivered", 4), ("queued", 16)]
    site.configure(delivery={"lease_seconds": 600})  # So that no repair is what sends them.
    with site.worker():
        site.wait_until_settled()
    assert sorted(site.texts()) == sorted(f"n{n}" for n in range(20))


def test_a_commit_is_a_sign_of_work_for_a_listener(store):
    stopping = Event()
    signs = listener.signs_of_work(stopping)
    next(signs)
    store.queue()
    giving_up = Timer(30, stopping.set)
    giving_up.start()
    assert "chat" in next(signs)
    giving_up.cancel()
    signs.close()
