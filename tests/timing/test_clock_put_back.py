"""A wait that began while the database's clock was fast does not grow by the step."""

from notices.times import timestamp

from .support import delivery_ids
from .test_digests import EVENING, comment, with_digest
from .test_fallbacks import nudge, with_fallback


def put_right(site):
    site.clock.set_fast_by(0)
    site.sweep()


def test_a_window_keeps_its_length_and_a_time_that_the_request_set_stays(store):
    with_digest(store)
    store.clock.set_fast_by(3600)
    ids = [delivery_ids(comment(store, text))[0] for text in ("one", "two")]
    [later] = delivery_ids(comment(store, "later", send_at=timestamp(store.clock.now() + 3700)))
    put_right(store)
    store.clock.advance(500)
    assert store.close_windows() == 0
    assert store.delivery(ids[0]).due_at < store.clock.now() + 101
    store.clock.advance(101)
    assert store.close_windows() == 1
    assert [store.delivery(id).reason for id in [*ids, later]] == ["digested", "digested", None]


def test_a_window_that_closes_at_a_time_of_day_still_does(embedded):
    with_digest(embedded, {"window_seconds": None, "at": "23:00"})
    embedded.clock.set(EVENING)
    embedded.clock.set_fast_by(3600)
    comment(embedded, "one")
    put_right(embedded)
    embedded.clock.set(EVENING.replace(hour=22, minute=59))
    assert embedded.close_windows() == 0
    embedded.clock.advance(61)
    assert embedded.close_windows() == 1


def test_a_fallback_keeps_its_length_and_a_time_that_the_request_set_stays(store):
    with_fallback(store)
    store.clock.set_fast_by(3600)
    _, id = nudge(store)
    _, later = nudge(store, send_at=timestamp(store.clock.now() + 3700))
    due_later = store.delivery(later).due_at
    put_right(store)
    assert 550 < store.delivery(id).due_at - store.clock.now() <= 600
    assert store.delivery(later).due_at == due_later
