"""A backup holds windows that closed after it was taken."""

from handbell import restore
from notices.times import timestamp
from storage import restores

from ..people.test_decision import store_person
from ..recovery.test_restore import backups  # noqa: F401
from ..support.waiting import wait_until
from .support import bodies, delivery_ids
from .test_digests import ANA, EVENING, comment, texted, with_digest


def sent_and_restored(site, its_backups):
    its_backups.take()
    site.clock.advance(610)
    sent = texted(site)
    its_backups.restore()
    site.clock.advance(0)  # The backup has its own clock.
    return sent


def test_new_notices_do_not_wait_behind_a_window_that_is_kept_back(store, backups):  # noqa: F811
    with_digest(store)
    old = [delivery_ids(comment(store, text))[0] for text in "ab"]
    assert sent_and_restored(store, backups) == ["2: a b"]
    assert store.close_windows() == 0
    for text in "cd":
        comment(store, text)
    store.clock.advance(600)
    assert store.close_windows() == 1
    assert {store.delivery(id).status for id in old} == {"queued"}
    restore.release()
    store.clock.advance(1)
    assert texted(store) == ["2: a b", "2: a b", "2: c d"]


def test_one_that_was_scheduled_before_its_window_opened_does_not_go_again(store, backups):  # noqa: F811
    with_digest(store)
    now = store.clock.now()
    comment(store, "next window", send_at=timestamp(now + 700))
    comment(store, "scheduled", send_at=timestamp(now + 300))
    comment(store, "opener")
    backups.take()
    store.clock.advance(610)
    with store.worker():
        wait_until(lambda: bodies(store))
    backups.restore()
    store.clock.advance(0)
    list(restore.give_up(store.clock.now(), "an operator", preview=False))
    restore.release()
    store.clock.advance(1000)
    assert texted(store) == ["2: opener scheduled", "next window"]


def test_a_restore_in_quiet_hours_does_not_make_a_sent_window_look_unsent(store, backups):  # noqa: F811
    with_digest(store)
    store.clock.set(EVENING.timestamp() - 3600)
    store_person(quiet_hours=["21:00", "08:00"], timezone="UTC")
    ids = [delivery_ids(comment(store, text, to=ANA))[0] for text in "ab"]
    assert sent_and_restored(store, backups) == ["2: a b"]
    store.clock.advance(7200)
    assert restores.noticed_at()
    assert store.close_windows() == 0
    assert list(restore.give_up(store.clock.now(), "an operator", preview=False)) == [sorted(ids)]
