"""While the config is being changed, workers disagree about what they can reach."""

import pytest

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
