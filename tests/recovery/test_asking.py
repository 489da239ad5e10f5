"""Whose turn it is to be asked about, and what a question that was never put must not cost."""

import time

from handbell.standins import faults
from storage.queue import connections

from ..support.clock import skip_to_revisits
from ..support.waiting import wait_until


def in_doubt(site, rooms):
    site.configure(delivery={"sweep_seconds": 600})
    site.slack.fail(faults.Drop(stored=True), times=len(rooms))
    with site.worker():
        wait_until(lambda: site.sql("SELECT 1 FROM last_times WHERE name = 'sweep'"))
        ids = [site.queue(to=[{"room": room}]) for room in rooms]
        for id in ids:
            site.wait_for(id, "ambiguous")
    return ids


def test_a_setback_lengthens_the_wait_only_of_the_conversation_that_met_it(store):
    ids = in_doubt(store, ["ops", "dev"])
    store.slack.fail(faults.RawAnswer(500), times=None, method="conversations.history")
    store.sweep()
    assert sorted(store.delivery(id).revisits for id in ids) == [0, 1]


def test_no_look_up_starts_while_the_connection_waits_out_a_429(store):
    [id] = in_doubt(store, ["ops"])
    resume_at = time.time() + 600
    with connections.changing(["hq"]) as current:
        current["hq"] = current["hq"]._replace(resume_at=resume_at)
    store.sweep()
    assert [call.method for call in store.slack.calls] == ["chat.postMessage"]
    assert store.delivery(id).revisit_at == resume_at


def test_texts_that_a_round_did_not_reach_are_polled_first_in_the_next(store):
    store.configure(delivery={"sweep_seconds": 600})
    store.twilio.receipts = ()
    ids = store.queue_many("abc", type="sms", to=[{"person": "u1", "phone": "+12025550143"}])
    with store.worker():
        store.wait_until_settled()
    store.twilio.fail(faults.RateLimit(), times=None, method="fetch")  # So each round polls one.
    for _ in ids:
        skip_to_revisits(store)
        store.sweep()
    assert [store.delivery(id).revisits for id in ids] == [1, 1, 1]


def test_a_dead_letter_whose_item_was_lost_with_the_broker_is_still_made(site):
    site.configure(delivery={"call_timeout_seconds": 0.2, "lease_seconds": 0.3})
    id = site.queue()
    site.sql("DELETE FROM work")
    site.sql("UPDATE deliveries SET status = 'failed', reason = 'attempts_exhausted'")
    with site.worker():
        wait_until(lambda: site.service.dead_letters().counts().get("chat"))
    assert site.service.dead_letters().counts()["chat"] == 1
    assert (site.delivery(id).ticket, site.delivery(id).revisit_at) == (None, None)
