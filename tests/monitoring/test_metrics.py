import json
import re
import socket
from contextlib import contextmanager
from dataclasses import replace

from actors.runtime.metrics_server import MetricsServer
from handbell import actions
from handbell.standins.faults import Drop, RateLimit, Refuse
from notices.channel import Channel
from storage.engine import database

from ..support.site import request
from ..support.waiting import free_port, wait_until
from .support import PERSON, QUERIES, ROOT, RULES, Scrape, connect, log_lines


@contextmanager
def endpoint(service):
    """The metrics alone, with no worker to change what they report."""
    server = MetricsServer(service, stalled=list)
    server.start()
    try:
        yield lambda: Scrape(f"http://{service.settings.metrics.listen}/metrics")
    finally:
        server.stop()


def test_every_counter_is_there_at_zero_from_the_start(store):
    with endpoint(store.service) as scrape:
        fresh = scrape()
    assert fresh("hq_failures_total") == 0
    assert fresh("deliveries_total", channel="hq", status="failed") == 0
    assert {sample.name for sample in fresh.samples if sample.value} == {
        "handbell_database_up",
        "handbell_broker_up",
    }


def test_the_dashboard_the_alerts_and_the_docs_name_exactly_the_metrics_that_exist(embedded):
    def named_in(text):
        found = re.findall(r"\bhandbell_\w+", text)
        return {re.sub("_(bucket|count|sum)$", "", name) for name in found}

    with endpoint(embedded.service) as scrape:
        served = scrape().names
    queries = " ".join(QUERIES + [rule["expr"] for rule in RULES])
    assert set(re.findall(r"\bhandbell_\w+", queries)) <= served
    assert named_in(queries) == named_in(" ".join(served))
    assert named_in((ROOT / "docs/monitoring.md").read_text()) == named_in(" ".join(served))


def test_a_skip_during_submit_is_counted_and_a_repeat_of_the_request_is_not(store):
    line = json.dumps(request(to=[{"room": "unmapped"}], key="once"))
    store.cli("submit", "-", stdin=f"{line}\n{line}\n")
    with endpoint(store.service) as scrape:
        seen = scrape()
    assert seen("deliveries_total", channel="hq", status="skipped") == 1
    assert seen("hq_failures_total") == 1
    assert 0 < seen("last_hq_failure_timestamp_seconds") <= database.now()


def test_latency_and_the_oldest_due_work_count_from_when_it_was_due(embedded):
    late = embedded.queue()
    embedded.sql("UPDATE deliveries SET first_due_at = first_due_at - 1000, due_at = due_at - 1000")
    embedded.queue(type="sms", to=PERSON, send_at="2999-01-01T00:00:00Z")
    with endpoint(embedded.service) as scrape:
        before = scrape()
        with embedded.worker():
            embedded.wait_for(late, "delivered")
        after = scrape()
    assert before("oldest_due_seconds", channel="hq") >= 1000
    assert before("oldest_due_seconds", channel="text") == 0
    assert after("oldest_due_seconds", channel="hq") == 0
    assert after("delivery_latency_seconds_bucket", channel="hq", le="900.0") == 0
    assert after("delivery_latency_seconds_bucket", channel="hq", le="3600.0") == 1
    assert 1000 <= after("delivery_latency_seconds_sum", channel="hq") < 3600


def test_holds_rate_limits_pauses_and_doubt_show_by_channel_and_name_no_tenant(embedded):
    connect(embedded, "acme", "xoxb-acme")
    embedded.slack.fail(Refuse("token_revoked"), token="xoxb-acme", times=None)
    embedded.slack.fail(RateLimit("600"), channel="C0OPS")
    embedded.twilio.fail(Drop(stored=False))
    embedded.queue(type="chat", tenant="acme")
    embedded.queue()
    embedded.queue(type="sms", to=PERSON)
    actions.pause("globex", Channel.TEXT, "someone")

    def has_settled():
        seen = Scrape(embedded.metrics_url)
        return (
            seen("held_connections", channel="slack")
            and seen("rate_limited_connections", channel="hq")
            and seen("open_deliveries", channel="text", status="ambiguous")
            and seen
        )

    with embedded.worker(serves_metrics=True):
        seen = wait_until(has_settled)
    assert seen("held_connections", channel="hq") == 0
    assert seen("rate_limited_connections", channel="slack") == 0
    assert (seen("pauses", channel="text"), seen("pauses", channel="hq")) == (1, 0)
    assert not re.search("acme|globex|dlv_", seen.text)


def test_a_broker_that_hangs_is_reported_down_while_the_rest_is_still_served(embedded):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"amqp://127.0.0.1:{silent.getsockname()[1]}/?stack_timeout=600&socket_timeout=600"
        with endpoint(replace(embedded.service, broker_url=url)) as scrape:
            seen = scrape()
    assert (seen("broker_up"), seen("database_up")) == (0, 1)
    assert "handbell_dead_letters" not in seen.names


def test_without_the_database_counters_are_left_out_rather_than_shown_as_zero(embedded):
    database.open_database(f"postgresql://handbell@127.0.0.1:{free_port()}/gone")
    with endpoint(embedded.service) as scrape:
        seen = scrape()
    assert seen("database_up") == 0
    assert "handbell_deliveries_total" not in seen.names


def test_two_processes_share_one_endpoint_and_multiply_nothing(servers):
    servers.queue_many("abc", send_at="2999-01-01T00:00:00Z")
    sent = servers.queue_many("defgh")
    command = servers.spawn("dramatiq", "actors", "-p", 2, times=2)
    for id in sent:
        servers.wait_for(id, "delivered")
    wait_until(lambda: Scrape(servers.metrics_url)("workers") == 2)

    seen = Scrape(servers.metrics_url)
    assert seen("open_deliveries", channel="hq", status="queued") == 3
    assert seen("deliveries_total", channel="hq", status="delivered") == 5
    assert "port is taken" not in command.log.read_text()


def test_a_second_command_says_the_port_is_taken_delivers_and_later_takes_it_over(servers):
    worker = ("dramatiq", "actors", "-p", 1, "--skip-logging")
    first = servers.spawn(*worker, "--queues", "text", ready="serving metrics")
    second = servers.spawn(*worker, ready="the metrics port is taken")
    servers.wait_for(servers.queue(), "delivered")

    servers.kill(first)
    wait_until(lambda: "serving metrics" in second.log.read_text())
    assert Scrape(servers.metrics_url)("attempts_total", channel="hq", outcome="accepted") == 1
    [warning] = [line for line in log_lines(second) if "port is taken" in line["message"]]
    assert warning["listen"] == f"127.0.0.1:{servers.metrics_port}"
