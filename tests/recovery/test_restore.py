"""A backup holds open deliveries that were sent after it was taken."""

import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from notices.times import timestamp
from storage import restores
from storage.engine import database

from ..monitoring.support import Scrape
from ..pipeline.support import numbered
from ..support.servers import start_postgres
from ..support.site import Site
from ..support.waiting import wait_until
from . import crashes


class Backups:
    """Takes and restores one, as an operator would."""

    def __init__(self, site, postgres):
        self._site, self._postgres = site, postgres
        self._backup = site.folder / "backup"

    def take(self):
        if url := self._site.database_url:
            self._backup = self._postgres.dump(url)
        else:
            _copy_sqlite(_file_of(self._site), self._backup)

    def restore(self, onto=None):
        site = onto or self._site
        database.close_database()
        if site.database_url:
            self._postgres.restore(site.database_url, self._backup)
        else:
            for leftover in _file_of(site).parent.glob("*.db-*"):
                leftover.unlink()
            shutil.copy(self._backup, _file_of(site))

    def restore_while_it_runs(self):
        if url := self._site.database_url:
            self._postgres.restore(url, self._backup)
        else:
            _copy_sqlite(self._backup, _file_of(self._site))


def _file_of(site):
    return site.folder / ".handbell" / "handbell.db"


def _copy_sqlite(source, target):
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


@pytest.fixture
def backups(store, request):
    return Backups(store, request.getfixturevalue("postgres") if store.database_url else None)


def deliver_everything(site):
    with site.worker():
        site.wait_until_settled()


def is_restored(site):
    return site.json("status")[0]["restored_at"] is not None


def test_a_restore_is_noticed_nothing_goes_again_and_new_requests_flow(store, backups):
    ids = store.queue_many(numbered(10))
    in_doubt = crashes.died_before_sending(store, "absent, then sent")
    backups.take()
    deliver_everything(store)
    backups.restore()

    with store.worker(serves_metrics=True):
        wait_until(lambda: Scrape(store.metrics_url)("restored"), timeout=10)
        store.wait_for(store.queue("new"), "delivered")
        store.wait_for(in_doubt, "queued")
        wait_until(lambda: not store.sql("SELECT 1 FROM deliveries WHERE ticket IS NOT NULL"))
        store.sweep()
    assert sorted(store.texts()) == sorted([*numbered(10), "absent, then sent", "new"])
    assert {store.delivery(id).status for id in ids} == {"queued"}
    for command in (["status"], ["show", ids[0]], ["check"]):
        assert "handbell restored" in store.cli(*command, exit=None).stdout


def test_settling_it_fails_what_may_have_gone_and_lets_the_rest_go(store, backups):
    sent_since = store.queue("sent since")
    never_sent = store.queue(type="sms", to=[crashes.PERSON])
    due_after_the_loss = store.queue("due after the loss", send_at=timestamp(time.time() + 3600))
    backups.take()
    store.cli("pause", "--channel", "text")
    with store.worker():
        store.wait_for(sent_since, "delivered")
    lost_at = ("--lost-at", timestamp(time.time()))
    backups.restore()
    falls_due = "UPDATE deliveries SET first_due_at = ?, due_at = ? WHERE id = ?"
    store.sql(falls_due, *[time.time()] * 2, due_after_the_loss)
    store.sweep()

    assert "2 would be failed" in store.cli("restored", *lost_at).stdout
    assert is_restored(store)
    failed = store.json("restored", *lost_at, "--yes")
    assert [(one["id"], one["reason"]) for one in failed] == [
        (sent_since, "restored"),
        (never_sent, "restored"),
    ]
    assert not is_restored(store)
    assert store.json("retry", "--status", "failed", "--yes") == []
    store.cli("retry", "--reason", "restored", "--channel", "text", "--yes")
    deliver_everything(store)
    assert store.texts() == ["sent since", "due after the loss"]
    assert len(store.twilio.messages) == 1


def test_a_time_of_loss_from_before_the_backup_is_refused(store, backups):
    store.queue("sent since")
    backups.take()
    deliver_everything(store)
    backups.restore()
    too_early = store.cli("restored", "--lost-at", timestamp(time.time() - 3600), "--yes", exit=1)
    assert "check the time and its offset" in too_early.stderr
    assert "1 that were kept back would go" in store.cli("restored", "--nothing-lost").stdout
    assert is_restored(store)


def test_check_finds_a_damaged_sqlite_file(embedded):
    embedded.queue()
    database.close_database()
    with closing(sqlite3.connect(_file_of(embedded))) as file:
        file.executescript("""
            PRAGMA writable_schema = on;
            UPDATE sqlite_master SET sql = replace(sql, 'tenant, id', 'channel, id')
            WHERE name = 'deliveries_tenant'
        """)
    assert "damaged" in embedded.cli("check", exit=1).stdout


def test_a_late_time_of_loss_does_not_fail_what_came_in_after_the_restore(store, backups):
    store.queue("sent since")
    backups.take()
    deliver_everything(store)
    backups.restore()
    assert is_restored(store)
    store.queue("new")
    store.cli("restored", "--lost-at", timestamp(time.time() + 3600), "--yes")
    deliver_everything(store)
    assert store.texts() == ["sent since", "new"]


def test_a_restore_under_a_running_worker_is_noticed_before_anything_is_claimed(store, backups):
    store.configure(delivery={"sweep_seconds": 600})
    ids = store.queue_many(numbered(10))
    backups.take()
    with store.worker():
        store.wait_until_settled()
        backups.restore_while_it_runs()
        wait_until(lambda: not any(store.delivery(id).ticket for id in ids))
    assert sorted(store.texts()) == numbered(10)


def test_after_a_planned_move_everything_goes(store, backups, request, tmp_path_factory):
    store.queue_many(numbered(3))
    postgres = request.getfixturevalue("postgres") if store.database_url else None
    backups.take()
    with Site(tmp_path_factory.mktemp("moved"), postgres and postgres.new_database()) as moved:
        (moved.folder / ".handbell/handbell.db.claims").unlink(missing_ok=True)
        backups.restore(onto=moved)
        moved.sweep()
        assert is_restored(moved)
        assert "3 that were kept back" in moved.cli("restored", "--nothing-lost", "--yes").stdout
        deliver_everything(moved)
        assert sorted(moved.texts()) == numbered(3)


def test_a_crash_a_rewrite_and_a_freeze_of_postgresql_are_no_restore(tmp_path):
    with start_postgres() as postgres, Site(tmp_path, postgres.new_database()) as site:
        site.queue()
        postgres.kill()
        postgres.start()
        with database.connected():
            database.execute(("VACUUM (FULL, FREEZE)", ()))
        deliver_everything(site)
        assert (is_restored(site), site.texts()) == (False, ["hello"])


def test_moving_sqlites_whole_folder_or_starting_afresh_is_no_restore(embedded):
    data, elsewhere = embedded.folder / ".handbell", embedded.folder / "elsewhere"
    embedded.queue()
    deliver_everything(embedded)
    database.close_database()
    data.rename(elsewhere)
    shutil.copytree(elsewhere, data)
    assert not is_restored(embedded)

    for file in data.glob("handbell.db*"):
        if file.suffix != ".claims":
            file.unlink()
    embedded.cli("send", "alert", "--room", "ops", "--data", "text=afresh")
    deliver_everything(embedded)
    assert embedded.texts() == ["hello", "afresh"]


def test_a_restore_that_cannot_be_noticed_is_settled_by_the_command_alone(embedded):
    data, snapshot = embedded.folder / ".handbell", embedded.folder / "snapshot"
    id = embedded.queue()
    database.close_database()
    shutil.copytree(data, snapshot)
    deliver_everything(embedded)
    database.close_database()
    shutil.rmtree(data)
    snapshot.rename(data)
    embedded.cli("restored", "--lost-at", timestamp(time.time()), "--yes")
    assert embedded.delivery(id).reason == "restored"


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--lost-at", "2027-01-04 09:30"], "no offset"),
        ([], "give either"),
        (["--lost-at", "2027-01-04T09:30Z", "--nothing-lost"], "give either"),
    ],
)
def test_the_command_needs_one_clear_account_of_the_loss(embedded, options, complaint):
    assert complaint in embedded.cli("restored", *options, exit=2).stderr


def test_what_is_kept_back_does_not_depend_on_the_clock(store, backups):
    store.queue("once")
    backups.take()
    deliver_everything(store)
    store.clock.set_fast_by(-600)
    backups.restore()
    store.clock.set_fast_by(-600)
    with store.worker():
        wait_until(restores.noticed_at)
        store.clock.set_fast_by(-1200)
        store.wait_for(store.queue("new"), "delivered")
    assert store.texts() == ["once", "new"]
