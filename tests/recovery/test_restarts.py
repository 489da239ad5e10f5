"""Workers are stopped and killed, as a deployment and a crash would."""

import os
import signal

import psutil

from handbell.standins import faults

from ..support.clock import let_workers_run
from ..support.waiting import wait_until


def test_a_rolling_restart_under_load_leaves_nothing_in_doubt(site):
    site.configure(delivery={"lease_seconds": 600})  # So the sweep can make up for nothing.
    site.slack.latency = 0.1
    texts = []
    old = site.spawn_worker()
    for generation in range(2):
        new = site.spawn_worker()
        texts += (more := [f"{generation}.{n}" for n in range(150)])
        site.queue_many(more)
        wait_until(lambda: site.slack.in_flight > 4, what="both workers to be sending")
        old.send_signal(signal.SIGTERM)
        assert old.wait(60) == 0, site.logs()
        old = new
    site.slack.latency = 0
    site.wait_until_settled()
    assert sorted(site.texts()) == sorted(texts)
    assert not site.sql("SELECT 1 FROM events WHERE kind = 'ambiguous'")
    assert site.sql("SELECT max(attempts) FROM deliveries") == [(1,)]


def test_a_signal_that_lands_on_another_thread_stops_the_process_all_the_same(embedded):
    process = embedded.spawn("handbell", "run", ready="serving HTTP")
    watched = psutil.Process(process.pid)
    wait_until(lambda: watched.status() == psutil.STATUS_SLEEPING)
    os.kill(watched.threads()[1].id, signal.SIGTERM)  # Linux offers it to that thread first.
    assert process.wait(30) == 0


def test_queued_work_goes_at_once_after_the_embedded_worker_is_killed(embedded):
    embedded.configure(delivery={"call_timeout_seconds": 300, "lease_seconds": 600})
    embedded.slack.fail(faults.Hang(stored=True), times=2)
    embedded.slack.fail(faults.Hang(stored=False), times=2)
    texts = [f"n{n}" for n in range(30)]
    embedded.queue_many(texts)
    worker = embedded.spawn_worker()
    wait_until(lambda: embedded.slack.in_flight == 4)
    embedded.kill(worker)

    embedded.spawn_worker()
    delivered = "SELECT count(*) FROM deliveries WHERE status = 'delivered'"
    wait_until(lambda: embedded.sql(delivered) == [(26,)])
    let_workers_run(embedded, 601)
    embedded.sql("UPDATE deliveries SET lease_until = tried_at WHERE status = 'sending'")
    embedded.wait_until_settled()
    assert sorted(embedded.texts()) == sorted(texts)
