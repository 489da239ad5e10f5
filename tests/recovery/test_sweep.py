"""Leases that run out, requests that expire, and items that the broker lost."""

import time
from concurrent.futures import ThreadPoolExecutor

from handbell import actions
from handbell.standins import faults
from notices.times import timestamp
from storage import counters, last_times
from storage.engine import database

from ..support.clock import skip_to_revisits
from . import crashes


def work_rows(site):
    return [id for (id,) in site.sql("SELECT delivery_id FROM work")]


def test_only_a_lease_that_has_run_out_becomes_ambiguous(store):
    store.slack.not_member.add("C0OPS")
    over = crashes.died_before_sending(store)
    running = crashes.claim(store, store.queue(), lease_ends_in=600).id
    assert store.sweep()["leases"] == 1
    assert [store.delivery(id).status for id in (over, running)] == ["ambiguous", "sending"]
    assert "lease_expired" in crashes.details(over)
    assert store.notice_status(over) == "delivering"


def test_a_paused_backlog_of_many_tenants_expires_in_one_sweep(store):
    actions.pause(None, None, "an operator")
    past, future = timestamp(time.time() - 1), timestamp(time.time() + 600)
    store.queue_many(map(str, range(450)), tenant="large", expires_at=past)
    small = store.queue(tenant="small", expires_at=past)
    alive = store.queue(expires_at=future)
    assert store.sweep()["expiry"] == 451
    assert (store.delivery(small).status, store.notice_status(small)) == ("expired", "no_channel")
    assert work_rows(store) == [alive]


def test_sweeps_that_run_at_once_make_each_repair_once(store):
    ids = [crashes.died_after_sending(store, f"n{n}") for n in range(20)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: store.sweep(), range(4)))
    for id in ids:
        assert store.events(id) == ["queued", "sending", "ambiguous", "delivered"]
    totals = counters.totals()
    assert (totals["repairs", "lease_expired"], totals["repairs", "found"]) == (20, 20)


def test_a_provider_that_hangs_does_not_keep_the_sweep_from_finishing(embedded):
    embedded.configure(delivery={"call_timeout_seconds": 0.3})
    embedded.slack.fail(faults.Hang(stored=False), times=None, method="auth.test")
    id = crashes.died_before_sending(embedded)
    embedded.sweep()
    assert embedded.delivery(id).status == "ambiguous"
    assert last_times.get(last_times.SWEEP)


def test_an_item_that_nobody_takes_is_replaced_after_a_wait_that_doubles(store):
    store.configure(delivery={"lease_seconds": 500})
    id, tickets = store.queue(), set()
    for wait in (500, 1000, 2000, 3600, 3600):
        crashes.idle_pipeline(store).dispatch("chat")  # Its broker goes with it.
        tickets.add(store.delivery(id).ticket)
        began = database.now()
        assert store.sweep()["stranded"] == store.sweep()["stranded"] == 0
        assert began <= store.delivery(id).revisit_at - wait <= database.now()
        assert not work_rows(store)

        skip_to_revisits(store)
        assert (store.sweep()["stranded"], work_rows(store)) == (1, [id])
    assert (len(tickets), store.delivery(id).attempts) == (5, 0)


def test_repair_does_not_flood_a_queue_that_nobody_consumes(store):
    pipeline = crashes.idle_pipeline(store)
    store.queue_many(map(str, range(40)))
    pipeline.dispatch("chat")
    depth = pipeline.broker.depth("chat")
    for _ in range(6):
        skip_to_revisits(store)
        store.sweep()
        pipeline.dispatch("chat")
    assert pipeline.broker.depth("chat") == depth > 0
    assert len(work_rows(store)) == 40


def test_a_delivery_that_is_waiting_for_its_time_is_not_repaired(store):
    id = store.queue(send_at=timestamp(time.time() + 3600))
    before = store.delivery(id)
    crashes.idle_pipeline(store).dispatch("chat")
    store.sweep()
    assert store.delivery(id) == before


def test_a_paced_room_moves_on_in_order_after_its_item_was_lost(store):
    store.configure(channels={"hq": {"room_interval_seconds": 0.01}})
    store.queue_many(["first", "second"])
    crashes.idle_pipeline(store).dispatch("chat")
    store.sweep()
    skip_to_revisits(store)
    assert store.sweep()["stranded"] == 1
    with store.worker():
        store.wait_until_settled()
    assert store.texts() == ["first", "second"]


def test_a_lost_item_is_queued_again_though_it_was_accepted_while_the_clock_was_fast(store):
    store.clock.set_fast_by(3000)
    id = store.queue()
    store.clock.set_fast_by(0)
    store.sql("DELETE FROM work")  # As dispatch would have.
    store.sweep()
    store.clock.advance(21)
    assert store.sweep()["stranded"] == 1
    assert store.delivery(id).due_at <= store.clock.now()
