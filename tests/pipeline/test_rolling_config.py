"""While the config is being changed, workers disagree about what they can reach."""

import pytest

from actors.runtime.heartbeat import Heartbeat
from actors.runtime.progress import Progress
from storage import workers

from ..support.waiting import wait_until
from .support import numbered

REMOVALS = [{"hq": None}, {"hq": {"rooms": {"ops": None}}}]


@pytest.mark.parametrize("removal", REMOVALS, ids=["the channel", "the room"])
def test_a_worker_leaves_what_it_cannot_route_to_a_live_one_that_can(servers, removal):
    servers.spawn_worker()
    wait_until(lambda: servers.json("status")[0]["workers"])
    servers.cli("pause")
    ids = servers.queue_many(numbered(40))
    servers.configure(channels=removal)
    with servers.worker():
        servers.cli("resume")
        servers.wait_until_settled()
    assert {(d.status, d.attempts) for d in map(servers.delivery, ids)} == {("delivered", 1)}
    assert sorted(servers.texts()) == sorted(numbered(40))


def test_what_no_live_worker_can_route_is_skipped_though_their_configs_differ(servers):
    servers.cli("pause")
    ids = servers.queue_many(numbered(10))
    servers.configure(channels={"hq": {"rooms": {"ops": None}}})
    servers.spawn_worker()
    servers.configure(channels={"hq": {"rooms": {"dev": None}}})
    with servers.worker():
        wait_until(lambda: len(servers.json("status")[0]["workers"]) == 2)
        servers.cli("resume")
        assert {servers.wait_for(id, "skipped").reason for id in ids} == {"no_mapping"}


def test_workers_that_map_a_paced_room_differently_do_not_pass_its_post_back_and_forth(servers):
    servers.configure(channels={"hq": {"room_interval_seconds": 0.01}})
    servers.cli("pause")
    id = servers.queue()
    for conversation in ("C0NEW", "C0NEWER"):
        servers.configure(channels={"hq": {"rooms": {"ops": conversation}}})
        servers.spawn_worker()
    servers.cli("resume")
    servers.wait_for(id, "delivered", timeout=10)
    assert servers.logs().count("claim lost") == 1


def test_a_worker_counts_as_live_until_another_has_watched_it_stay_silent(store):
    id = store.queue()
    workers.beat(workers.Worker("other", "other", {"hq": "another config"}, []))
    store.clock.advance(3600)  # As after an outage, or a step.
    store.configure(channels={"hq": None})
    with store.worker():
        wait_until(lambda: store.delivery(id).waits_for)
        watcher = Heartbeat(Progress(), has_siblings=False)
        for _ in range(4):
            watcher.beat()
        assert store.wait_for(id, "skipped").reason == "not_available"
