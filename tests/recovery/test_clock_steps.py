"""A step of the database's clock, either way, neither repeats a message nor stops the rest."""

import time

import pytest

from handbell.standins import faults
from notices.outcome import Kind
from notices.times import timestamp
from storage import steady_clock
from storage.queue import connections

from ..pipeline.support import numbered, posts
from ..support.waiting import wait_until
from . import crashes

SHORT = {"call_timeout_seconds": 0.5, "lease_seconds": 1.5}


@pytest.mark.parametrize("step", [240, 3600])
def test_a_jump_ahead_during_a_call_does_not_make_its_post_absent(store, step):
    store.configure(delivery={"call_timeout_seconds": 30, "lease_seconds": 60})
    store.slack.fail(faults.Hang(stored=False))
    with store.worker():
        id = store.queue()
        wait_until(lambda: store.slack.in_flight)
        store.clock.set_fast_by(step)
        wait_until(lambda: crashes.history_reads(store) >= 3 or store.slack.posts)
        store.slack.release()
        store.wait_for(id, "delivered")
    assert store.texts() == ["hello"]


@pytest.mark.parametrize("error", [330, 3600, -3600])
def test_a_post_is_found_though_the_clock_that_timed_it_was_wrong(store, error):
    store.configure(delivery=SHORT)
    store.clock.set_fast_by(error)
    id = crashes.died_after_sending(store)
    store.clock.set_fast_by(0)
    with store.worker():
        store.wait_for(id, "delivered", timeout=15)
    assert store.texts() == ["hello"]


def test_a_post_that_never_left_goes_again_after_its_whole_wait_though_the_clock_went_back(store):
    store.configure(delivery=SHORT | {"lookup_delay_seconds": 0.5})
    store.slack.fail(faults.Drop(stored=False))
    with store.worker():
        id = store.wait_for(store.queue(), "ambiguous").id
        store.clock.set_fast_by(-3600)
        store.wait_for(id, "delivered", timeout=15)
    lost, again = posts(store)
    assert again.at - lost.at >= 2


def test_paces_back_offs_and_rate_limits_do_not_grow_by_a_step_back(store):
    store.configure(
        channels={"hq": {"room_interval_seconds": 0.3, "posts_per_minute": 100}},
        delivery={"retry_base_seconds": 1, "retry_cap_seconds": 1},
    )
    store.slack.fail(faults.Refuse("request_timeout"), containing="n0")
    store.slack.fail(faults.RateLimit("1"), containing="n1")
    with store.worker():
        store.queue_many(numbered(4))
        wait_until(connections.held_or_waiting)
        store.clock.set_fast_by(-3600)
        store.wait_until_settled(timeout=15)
    assert sorted(store.texts()) == numbered(4)


def test_a_held_connection_is_still_probed_after_a_step_back(store):
    store.slack.fail(faults.Refuse("invalid_auth"), times=None)
    with store.worker():
        id = store.queue()
        wait_until(lambda: len(posts(store)) >= 2)
        store.clock.set_fast_by(-3600)
        store.slack.heal()
        store.wait_for(id, "delivered", timeout=15)


def test_a_time_that_the_request_set_is_not_moved_with_the_clock(store):
    id = store.queue(send_at=timestamp(time.time() + 60))
    scheduled = store.delivery(id)
    store.clock.set_fast_by(-3600)
    store.sweep()
    assert store.delivery(id) == scheduled


def test_workers_that_tick_together_never_put_the_steady_clock_ahead_of_real_time(store):
    crashes.claim(store, store.queue(), lease_ends_in=600)
    began = time.monotonic()
    tickers = [steady_clock.Ticker(longest_tick=1) for _ in range(3)]
    while steady_clock.now() < 0.3:
        for ticker in tickers:
            ticker.tick()
    assert steady_clock.now() <= time.monotonic() - began


def test_a_write_after_a_step_back_does_not_leave_a_look_up_in_the_future(store):
    claimed = crashes.claim(store, store.queue())
    crashes.send(store, claimed)
    store.slack.fail(faults.RawAnswer(500), method="auth.test")
    store.sweep()
    store.clock.set_fast_by(-3600)
    late = crashes.settle(store, claimed, Kind.UNKNOWN, "timeout")
    assert late.revisit_at < late.updated_at + 60
