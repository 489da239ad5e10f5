"""What only a real broker can show: its topology, repeats, refusals and odd messages."""

import json
from collections import Counter
from urllib.parse import unquote, urlsplit

import pytest

from actors.pipeline import Pipeline
from actors.runtime import messages, topology
from actors.worker import make_broker
from handbell.standins import faults
from notices.errors import Unavailable

from ..support.waiting import wait_until


def publish(site, bodies, queue="chat"):
    with topology.declared(site.broker_url) as channel:
        channel.confirm_delivery()
        for body in bodies:
            channel.basic_publish("", queue, body)


def vhost(site):
    return unquote(urlsplit(site.broker_url).path[1:])


def test_queues_are_quorum_queues_whose_dead_letters_never_expire(servers, rabbitmq):
    make_broker(servers.service)
    listing = rabbitmq.ctl("list_queues", "-q", "-p", vhost(servers), "name", "type", "arguments")
    queues = {line.split()[0]: line for line in listing.splitlines()[1:]}
    assert set(queues) == {"chat", "text", "settle", "chat.XQ", "text.XQ", "settle.XQ"}
    assert all("quorum" in line and "-ttl" not in line for line in queues.values())
    assert "handbell.dead-letters" in queues["chat"]


def test_two_commands_post_each_request_once_though_every_item_comes_twice(servers):
    texts = [f"n{n}" for n in range(300)]
    servers.queue_many(texts)
    items = servers.sql("SELECT delivery_id, id FROM work ORDER BY id")
    waves = [messages.wave("chat", items[n : n + 4]).encode() for n in range(0, 300, 4)]
    publish(servers, [wave for wave in waves for _ in range(2)])

    # Each command has a token of its own, so that Slack can tell whose calls are in flight.
    servers.configure(delivery={"call_timeout_seconds": 50, "lease_seconds": 60})
    servers.slack.fail(faults.Hang(stored=False), times=None)
    for token in ("xoxb-first", "xoxb-second"):
        servers.spawn("dramatiq", "actors", "-p", 1, SLACK_BOT_TOKEN=token)
    wait_until(lambda: servers.slack.in_flight == 8)
    assert Counter(call.token for call in servers.slack.calls) == {
        "xoxb-first": 4,
        "xoxb-second": 4,
    }
    servers.slack.heal()
    servers.slack.latency = 0.01
    servers.slack.release()

    servers.wait_until_settled()
    wait_until(lambda: not servers.sql("SELECT 1 FROM work"))
    assert sorted(servers.texts()) == sorted(texts)
    assert servers.slack.most_in_flight == 8
    assert "claim lost" in servers.logs()


def test_three_workers_and_their_sweeps_post_two_hundred_messages_once(servers):
    servers.configure(delivery={"sweep_seconds": 0.05})
    servers.slack.latency = 0.02
    servers.spawn("dramatiq", "actors", "-p", 3, times=3)
    texts = [f"n{n}" for n in range(200)]
    servers.queue_many(texts)
    servers.wait_until_settled()
    assert sorted(servers.texts()) == sorted(texts)


def test_malformed_messages_are_dead_lettered_and_stall_nothing(servers):
    good = json.loads(messages.wave("chat", [("dlv_1", "tkt_1")]).encode())
    changes = [
        {"options": None},
        {"options": {"eta": "soon"}},
        {"queue_name": "text"},
        {"actor_name": "send"},
        {"actor_name": "MARKER"},
        {"args": []},
        {"args": [[["dlv_\0", "tkt_1"]]]},
        {"args": ["MARKER"]},
        {"kwargs": {"MARKER": 1}},
    ]
    bodies = [b"", b"\xff MARKER", b"[]", *(json.dumps(good | change) for change in changes)]
    publish(servers, bodies)
    publish(servers, bodies[:3], "settle")
    servers.spawn_worker(HANDBELL_LOG_LEVEL="debug")
    servers.wait_for(servers.queue(), "delivered")
    expected = {"chat": len(bodies), "text": 0, "settle": 3}
    wait_until(lambda: servers.service.dead_letters().counts() == expected)
    assert "MARKER" not in servers.logs()


def test_a_last_ticket_that_comes_twice_makes_one_dead_letter(servers):
    id = servers.queue()
    item = servers.delivery(id).item
    servers.sql("DELETE FROM work")
    servers.sql("UPDATE deliveries SET status = 'failed', reason = 'attempts_exhausted'")
    publish(servers, [messages.wave("chat", [item]).encode()] * 2)
    with servers.worker():
        servers.wait_for(servers.queue("behind them"), "delivered")
        wait_until(lambda: servers.service.dead_letters().counts()["chat"])
    assert servers.service.dead_letters().counts()["chat"] == 1


def test_dispatch_deletes_only_the_rows_that_the_broker_confirmed(servers, rabbitmq):
    pipeline = Pipeline(servers.service, make_broker(servers.service))
    policy = ("set_policy", "-p", vhost(servers), "full", "^chat$", '{"max-length": 0}')
    rabbitmq.ctl(*policy)
    servers.queue_many([f"n{n}" for n in range(32)])
    pipeline.slots["chat"].are_calls_slow = False
    with pytest.raises(Unavailable):
        pipeline.dispatch("chat")
    pipeline.broker.close()

    waiting = {id for (id,) in servers.sql("SELECT delivery_id FROM work")}
    published = set()
    with topology.declared(servers.broker_url) as channel:
        while (body := channel.basic_get("chat")[2]) is not None:
            published |= {id for id, _ in json.loads(body)["args"][0]}
    assert waiting and published
    assert len(waiting | published) == 32


def test_the_backlog_waits_in_the_database_and_not_in_the_broker(servers):
    pipeline = Pipeline(servers.service, make_broker(servers.service))
    servers.queue_many([f"n{n}" for n in range(200)])
    for _ in range(5):
        pipeline.dispatch("chat")
    assert pipeline.broker.depth("chat") == 1
    assert servers.sql("SELECT count(*) FROM work") == [(196,)]
    pipeline.broker.close()
