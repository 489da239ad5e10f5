"""Callers at once. Some races are left to chance and repeated; others are staged with a lock."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import psycopg2
import pytest

from actors.pipeline import Pipeline
from actors.worker import make_broker
from handbell import actions, intake, tenants
from handbell.standins import faults
from notices.errors import Conflict
from notices.outcome import Kind, Outcome, Result
from notices.request import Request
from storage.deleting import request_keys
from storage.reads import history

from ..recovery import crashes
from ..support.site import request
from .support import at_once, deliveries, stored, wait_until_blocked

ROOMS = [{"room": "ops"}, {"room": "dev"}]


def held_back(site, lock, *calls):
    """Starts each call in turn, waits until it meets the lock, then lets them all go."""
    with ThreadPoolExecutor(len(calls)) as threads:
        with closing(psycopg2.connect(site.database_url)) as holder:
            holder.cursor().execute(lock)
            running = []
            for call in calls:
                running.append(threads.submit(call))
                wait_until_blocked(len(running))
        return [one.result() for one in running]


def claim(site, id):
    return crashes.claim(site, id, lease_ends_in=60).attempt.id


def settling(site, attempt, kind):
    pipeline = Pipeline(site.service, make_broker(site.service))
    return partial(pipeline.settle, [Result(attempt, Outcome(kind, "a_code"))])


def test_racing_repeats_of_a_key_all_get_the_one_request(store):
    for key in "abcde":
        results = at_once(*[partial(store.submit, key=key, to=ROOMS)] * 6)
        assert all(result == results[0] for result in results)
    assert stored(store).items() >= {"requests": 5, "deliveries": 10, "work": 10}.items()


def test_of_racing_contents_for_a_key_one_wins_and_the_rest_conflict(store):
    results = at_once(*(partial(store.submit, f"text {n}", key="k") for n in range(6)))
    assert Counter(map(type, results)) == {dict: 1, Conflict: 5}
    assert stored(store)["deliveries"] == 1


def test_a_repeat_waits_for_a_first_request_that_has_yet_to_commit(on_postgres):
    submit = partial(on_postgres.submit, key="k")
    first, second = held_back(on_postgres, "LOCK TABLE work", submit, submit)
    assert second == first


@pytest.mark.parametrize("field", ["key", "topic"])
def test_batches_with_keys_or_topics_in_opposite_orders_do_not_deadlock(on_postgres, field):
    for round in range(3):
        requests = [Request(**request(**{field: f"{round}-{n}"})) for n in range(300)]
        submit = partial(intake.submit_many, on_postgres.service)
        at_once(partial(submit, requests), partial(submit, requests[::-1]))
    assert stored(on_postgres)["work"] == 900


def test_keys_are_taken_in_order_also_when_a_file_gives_a_batch_two_types(on_postgres):
    plain = [{"key": key} for key in ("k1", "k2", "k3")]
    mixed = [
        {"batch": "b", "type": type, "key": key}
        for type, key in [("alert", "k3"), ("chat", "k4"), ("alert", "k1")]
    ]
    taking_k2 = f"""
        INSERT INTO requests (id, tenant, type, key, key_digest, created_at)
        VALUES ('req_0', 'default', 'alert', 'k2', '{request_keys.digest_of("default", "k2")}', 0)
    """
    calls = [partial(on_postgres.submit_many, file) for file in (plain, mixed)]
    held_back(on_postgres, taking_k2, *calls)
    keys = on_postgres.sql("SELECT key FROM requests ORDER BY key")
    assert keys == [("k1",), ("k2",), ("k3",), ("k4",)]


def test_of_racing_requests_on_a_topic_only_the_last_accepted_stands(store):
    for topic in "abcde":
        calls = [partial(store.submit, topic=topic, to=to) for to in (ROOMS, ROOMS[::-1]) * 3]
        *earlier, last = sorted(at_once(*calls), key=lambda result: result["created_at"])
        for result in (*earlier, last):
            statuses = {notice.status for notice, _ in history.request_by_id(result["id"]).notices}
            assert statuses == {"routed" if result is last else "superseded"}


def test_a_topic_supersedes_a_request_that_had_yet_to_commit(on_postgres):
    queue = partial(on_postgres.queue, topic="t")
    ids = held_back(on_postgres, "LOCK TABLE work", queue, queue)
    assert [on_postgres.delivery(id).status for id in ids] == ["cancelled", "queued"]


def test_two_settles_on_one_notice_leave_it_with_the_status_of_both(on_postgres):
    tenants.connect_slack(on_postgres.service, "default", {"token": "t", "rooms": {"ops": "C0A"}})
    on_postgres.configure(types={"chat": {"channels": ["hq", "slack"]}})
    ids = deliveries(on_postgres.submit(type="chat"))
    accept = settling(on_postgres, claim(on_postgres, ids["hq"]), Kind.ACCEPTED)
    refuse = settling(on_postgres, claim(on_postgres, ids["slack"]), Kind.REFUSED)
    held_back(on_postgres, "LOCK TABLE events", accept, refuse)
    assert on_postgres.notice_status(ids["hq"]) == "partially_delivered"


@pytest.mark.parametrize(
    ("kind", "withdrawal_is_first", "listed", "status"),
    [
        (Kind.ACCEPTED, True, "too_late", "delivered"),
        (Kind.ACCEPTED, False, "too_late", "delivered"),
        (Kind.RETRY, True, "too_late", "cancelled"),
        (Kind.RETRY, False, "cancelled", "cancelled"),
    ],
)
def test_a_withdrawal_and_a_settle_take_turns(
    on_postgres, kind, withdrawal_is_first, listed, status
):
    result = on_postgres.submit()
    id = deliveries(result)["hq"]
    settle = settling(on_postgres, claim(on_postgres, id), kind)
    withdraw = partial(actions.withdraw, result["id"])
    calls = (withdraw, settle) if withdrawal_is_first else (settle, withdraw)
    answers = held_back(on_postgres, "SELECT * FROM notices FOR UPDATE", *calls)
    assert getattr(answers[calls.index(withdraw)], listed) == [id]
    assert (on_postgres.delivery(id).status, on_postgres.notice_status(id)) == (status, "withdrawn")
    assert stored(on_postgres)["work"] == 0


def test_a_withdrawal_between_the_gate_and_the_claim_stops_the_send(on_postgres):
    result = on_postgres.submit()
    id = deliveries(result)["hq"]
    pipeline = Pipeline(on_postgres.service, make_broker(on_postgres.service))
    withdraw = partial(actions.withdraw, result["id"])
    gate = partial(pipeline.gate, [on_postgres.delivery(id).item])
    answer, _ = held_back(on_postgres, "SELECT * FROM notices FOR UPDATE", withdraw, gate)
    assert answer.cancelled == [id]
    assert on_postgres.events(id) == ["queued", "cancelled"]
    assert not on_postgres.slack.calls


def test_under_a_busy_worker_what_was_reported_cancelled_is_never_sent(store):
    ids = {f"n{n}": store.queue(f"n{n}") for n in range(80)}
    requests = [history.entry(id).request.id for id in ids.values()]
    answers = []

    def withdraw_this_and_one_about_to_go(call):
        place = int(call.text[1:])
        for request_id in requests[place : place + 6 : 5]:
            answers.append(actions.withdraw(request_id))

    store.slack.on_call = withdraw_this_and_one_about_to_go
    store.slack.fail(faults.Refuse("request_timeout"), times=None, containing="3")
    with store.worker():
        store.wait_until_settled()
    cancelled = {id for answer in answers for id in answer.cancelled}
    too_late = {id for answer in answers for id in answer.too_late}
    posted = {ids[text] for text in store.texts()}
    assert cancelled and posted
    assert not posted & cancelled
    assert posted <= too_late
