"""The database and the broker are killed under running workers."""

import httpx
import pytest

from actors.runtime import topology
from handbell.standins import faults

from ..support.servers import start_postgres, start_rabbitmq
from ..support.site import Site
from ..support.waiting import wait_until
from . import crashes

UNWRITTEN = "outcomes wait for the database"


@pytest.fixture(scope="module")
def postgres():
    """Not the one that other tests share."""
    with start_postgres() as server:
        yield server


@pytest.fixture(scope="module")
def rabbitmq():
    with start_rabbitmq() as server:
        yield server


@pytest.fixture
def site(tmp_path, postgres, rabbitmq):
    postgres.start()
    rabbitmq.start()
    with Site(tmp_path, postgres.new_database(), rabbitmq.url) as site:
        yield site


def accepted_during_an_outage(site, *servers):
    """Returns the worker and the delivery. No look-up can make up for a forgotten acceptance."""
    site.configure(delivery={"call_timeout_seconds": 300, "lease_seconds": 600})
    site.slack.not_member.add("C0OPS")
    site.slack.fail(faults.Hang(stored=True))
    worker, id = site.spawn_worker(), site.queue()
    wait_until(lambda: site.slack.posts)
    for server in servers:
        server.kill()
    site.slack.release()
    wait_until(lambda: site.logs().count(UNWRITTEN) >= 2, what="a second try at the write")
    return worker, id


def test_an_acceptance_outlives_both_the_database_and_its_worker(site, postgres):
    worker, id = accepted_during_an_outage(site, postgres)
    site.kill(worker)
    postgres.start()
    assert site.delivery(id).status == "sending"
    site.spawn_worker()
    assert [site.wait_for(id, "delivered").reference] == [post.ts for post in site.slack.posts]
    assert not any(site.service.dead_letters().counts().values())


def test_a_worker_keeps_an_acceptance_while_both_servers_are_down(site, postgres, rabbitmq):
    _, id = accepted_during_an_outage(site, postgres, rabbitmq)
    postgres.start()
    assert [site.wait_for(id, "delivered").reference] == [post.ts for post in site.slack.posts]

    assert site.json("status")[0]["dead_letters"] is None
    assert "broker is unavailable" in site.cli("check", exit=1).stdout
    later = site.queue("later")
    rabbitmq.start()
    assert site.wait_for(later, "delivered").attempts == 1


def test_sending_resumes_unaided_after_each_server_has_been_down(site, postgres, rabbitmq):
    site.configure(delivery={"call_timeout_seconds": 2, "lease_seconds": 4})
    site.spawn("handbell", "run", ready="serving HTTP")
    worker = site.spawn_worker()
    site.slack.latency = 0.05
    texts = []

    def readiness():
        return httpx.get(f"{site.http_url}/readyz", trust_env=False, timeout=30).status_code

    def kill_under_load(server):
        texts.extend(more := [f"n{len(texts) + n}" for n in range(60)])
        site.queue_many(more)
        wait_until(lambda: more[5] in site.texts())
        server.kill()

    kill_under_load(postgres)
    assert readiness() == 503
    assert "database is unavailable" in site.cli("status", exit=1).stderr
    postgres.start()
    assert readiness() == 200
    site.wait_until_settled()

    kill_under_load(rabbitmq)
    wait_until(lambda: readiness() == 503)
    rabbitmq.start(empty=True)
    wait_until(lambda: readiness() == 200)
    site.wait_until_settled()
    assert sorted(site.texts()) == sorted(texts)
    assert worker.poll() is None
    assert not any(site.service.dead_letters().counts().values())


def test_what_a_broker_loses_is_queued_again(site):
    site.configure(delivery={"call_timeout_seconds": 0.5, "lease_seconds": 1.5})
    ids = site.queue_many("abc")
    pipeline = crashes.idle_pipeline(site)
    pipeline.dispatch("chat")
    pipeline.broker.close()
    assert not site.sql("SELECT 1 FROM work")
    with topology.declared(site.broker_url) as channel:
        channel.queue_delete("chat")
    with site.worker():
        site.wait_until_settled()
    assert sorted(site.texts()) == ["a", "b", "c"]
    assert all("repaired" in site.events(id) for id in ids)
