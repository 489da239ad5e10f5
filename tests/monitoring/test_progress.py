"""A fault in one loop or one row stays there, and a loop that gets nowhere is reported."""

import time
from threading import Event

import httpx
import pytest

from actors.runtime.heartbeat import Heartbeat
from actors.runtime.progress import Progress
from channels.untrusted_adapter import UntrustedAdapter
from notices.times import timestamp
from storage import last_times, workers

from ..pipeline.support import numbered, two_workers
from ..support.waiting import wait_until
from .support import PERSON, Scrape


def health(site):
    try:
        return httpx.get(site.metrics_url.replace("/metrics", "/healthz"), trust_env=False)
    except httpx.TransportError:
        return None


def refuse_to_store(site, id, status):
    """As a bug that only this row meets would."""
    when = f"WHEN (NEW.id = '{id}' AND NEW.status = '{status}')"
    fail = "BEGIN SELECT RAISE(ABORT, 'bad row'); END"
    if site.database_url:
        fail = "EXECUTE FUNCTION refuse('bad row')"
    site.sql(f"CREATE TRIGGER bad_row BEFORE UPDATE ON deliveries FOR EACH ROW {when} {fail}")


def break_retention(site):
    site.configure(delivery={"retention_days": 1})
    site.sql("ALTER TABLE requests RENAME COLUMN created_at TO made_at")


def test_a_failing_duty_changes_no_others_pace(embedded):
    embedded.configure(delivery={"sweep_seconds": 3})
    embedded.cli("pause")
    first, second = embedded.queue_many("ab")
    break_retention(embedded)
    expire = "UPDATE deliveries SET expires_at = 1 WHERE id = ?"
    has_expired = "SELECT updated_at FROM deliveries WHERE id = ? AND status = 'expired'"
    embedded.sql(expire, first)
    with embedded.worker():
        [(one_sweep,)] = wait_until(lambda: embedded.sql(has_expired, first))
        embedded.sql(expire, second)
        [(next_sweep,)] = wait_until(lambda: embedded.sql(has_expired, second))
    assert next_sweep - one_sweep >= 1.5


def test_a_loop_that_only_fails_is_logged_with_its_traceback_and_fails_healthz(store, caplog):
    break_retention(store)
    with store.worker(serves_metrics=True) as pipeline:
        assert wait_until(lambda: health(store)).status_code == 200
        pipeline.progress.patience = 0.5
        wait_until(lambda: "sweep: retention" in health(store).json()["stalled"])
        assert health(store).status_code == 503
        assert Scrape(store.metrics_url)("stalled_loops")
        assert last_times.get(last_times.SWEEP) is None

        store.sql("ALTER TABLE requests RENAME COLUMN made_at TO created_at")
        wait_until(lambda: health(store).status_code == 200 and last_times.get(last_times.SWEEP))
    [failure] = [one for one in caplog.records if vars(one).get("stage") == "sweep: retention"]
    assert "unavailable" not in str(failure.exc_info[1])


def test_a_wait_or_a_call_within_its_deadline_is_progress_and_past_it_is_not():
    progress = Progress()
    progress.patience = 0
    progress.report("send", next_within=600)
    assert progress.stalled() == []
    progress.report("send")
    assert wait_until(progress.stalled) == ["send"]
    progress.rest()
    assert progress.stalled() == []


def test_one_healthz_answers_for_all_the_processes_of_a_command(servers):
    two_workers(servers)
    first, second = wait_until(lambda: len(live := workers.live()) == 2 and live)
    assert first.command == second.command != first.name
    assert wait_until(lambda: health(servers)).json() == {"status": "ok", "stalled": []}
    other_path = servers.metrics_url.replace("/metrics", "/readyz")
    assert httpx.get(other_path, trust_env=False).status_code == 404


@pytest.mark.parametrize("trouble", ["a stalled loop", "silence"])
def test_a_siblings_trouble_counts_and_a_row_left_by_an_earlier_command_does_not(embedded, trouble):
    heartbeat = Heartbeat(Progress(), has_siblings=True)
    heartbeat.beat()
    [me] = workers.live()
    workers.beat(me._replace(name="left behind", stalled=["gate"]))
    for _ in range(2):
        workers.beat(me._replace(name="sibling", stalled=["send"] * (trouble != "silence")))
        heartbeat.beat()
    if trouble == "silence":
        for _ in range(12):
            assert heartbeat.stalled() == []
            heartbeat.beat()
    assert heartbeat.stalled() == ["heartbeat" if trouble == "silence" else "send"]


def test_an_adapter_that_is_slow_to_give_an_address_holds_no_lock(embedded):
    adapters, asked, answer = embedded.service.installed.native, [], Event()
    twilio = adapters["text"]

    class Slow(type(twilio)):
        def address_of(self, recipient):
            asked.append(recipient)
            if len(asked) > 1:  # The gate's first look never took a lock.
                assert answer.wait(30)
            return super().address_of(recipient)

    text = embedded.queue(type="sms", to=PERSON)
    twilio.__class__ = Slow
    adapters["text"] = UntrustedAdapter(twilio)
    with embedded.worker():
        wait_until(lambda: len(asked) == 2)
        embedded.wait_for(embedded.queue(), "delivered")
        answer.set()
        embedded.wait_for(text, "delivered")


@pytest.mark.parametrize(
    ("status", "left", "interval"),
    [("sending", "queued", 0), ("sending", "queued", 0.01), ("delivered", "sending", 0)],
)
def test_a_row_that_cannot_be_claimed_or_settled_fails_alone(store, caplog, status, left, interval):
    store.configure(channels={"hq": {"room_interval_seconds": interval}})
    bad, *others = store.queue_many(numbered(12))
    refuse_to_store(store, bad, status)
    with store.worker():
        for id in others:
            store.wait_for(id, "delivered", timeout=10)
    assert store.delivery(bad).status == left
    [failure] = [one for one in caplog.records if one.exc_info]
    assert failure.delivery == bad


def test_a_row_that_cannot_be_swept_fails_alone(store):
    bad, *others = store.queue_many(numbered(5), expires_at=timestamp(time.time() - 1))
    refuse_to_store(store, bad, "expired")
    assert store.sweep()["expiry"] == 4
    assert {store.delivery(id).status for id in others} == {"expired"}


def test_a_receipt_that_blames_the_sender_is_named_in_the_metrics(embedded):
    embedded.twilio.receipts = ("undelivered",)
    with embedded.worker(serves_metrics=True):
        for code in (30003, 30034):
            embedded.twilio.failure_code = code
            embedded.wait_for(embedded.queue(type="sms", to=PERSON), "failed")
        samples = Scrape(embedded.metrics_url).samples
    [fault] = [one for one in samples if "sender_fault" in one.name and one.value]
    assert fault.labels == {"channel": "text", "code": "30034"}
