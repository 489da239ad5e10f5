"""The clock that tests move, as a running worker sees it."""

from datetime import UTC, datetime, timedelta

import pytest

from storage import steady_clock
from storage.engine import database


@pytest.mark.parametrize("year", [2020, 2040])
def test_a_running_worker_sends_what_falls_due_when_the_clock_is_set(store, year):
    evening = datetime(year, 3, 1, 22, tzinfo=UTC)
    morning = evening + timedelta(hours=10)
    with store.worker():
        store.clock.set(evening)
        scheduled = store.queue("morning", send_at=morning.isoformat())
        store.wait_for(store.queue("evening"), "delivered")
        assert store.texts() == ["evening"]
        store.clock.set(morning)
        sent_at = store.wait_for(scheduled, "delivered").updated_at
    assert 0 <= sent_at - morning.timestamp() < 60


def test_time_that_passed_counts_on_both_clocks_and_outlasts_a_change_of_settings(store):
    began = database.now()
    store.clock.advance(3600)
    store.configure()
    assert 3600 <= database.now() - began < 3660
    assert steady_clock.now() == 3600
