"""The dashboard's queries and the alerts, on a real Prometheus that scrapes two workers."""

import math
from collections import Counter

import tomli_w
import yaml

from handbell.standins.faults import Drop, RateLimit, Refuse

from ..support.servers import start_prometheus
from ..support.waiting import free_port, wait_until
from .support import ALERTS, PERSON, QUERIES, as_grafana_asks, connect


def test_prometheus_agrees_with_the_providers_feeds_every_panel_and_raises_the_hq_alert(servers):
    with start_prometheus(_scraping(_start_two_workers(servers))) as prometheus:
        wait_until(lambda: _values(prometheus, "handbell_workers") == [2, 2], what="both targets")
        _send_mixed_traffic(servers)
        assert "HandbellHqFailure" not in _firing(prometheus)

        servers.slack.fail(Refuse("channel_not_found"))
        servers.wait_for(servers.queue(), "failed")
        wait_until(lambda: "HandbellHqFailure" in _firing(prometheus), what="the HQ alert")

        for query, count in _as_the_providers_saw_it(servers).items():
            wait_until(
                lambda query=query, count=count: _values(prometheus, query) == [count, count],
                what=f"{query} to be {count} on both instances",
            )
        for query in QUERIES:
            wait_until(
                lambda query=query: any(map(math.isfinite, _values(prometheus, query))),
                what=f"data from {query}",
            )
        [hq_failures] = [query for query in QUERIES if "hq_failures_total" in query]
        assert _values(prometheus, hq_failures) == [1]
        assert _firing(prometheus).count("HandbellHqFailure") == 1


def _start_two_workers(site):
    port, config = free_port(), site.folder / "second.toml"
    config.write_text(tomli_w.dumps(site.config | {"metrics": {"listen": f"127.0.0.1:{port}"}}))
    site.spawn_worker(ready=None)
    site.spawn_worker(ready=None, HANDBELL_CONFIG=str(config))
    return [site.metrics_port, port]


def _scraping(ports):
    targets = [f"127.0.0.1:{port}" for port in ports]
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "250ms"},
        "rule_files": [str(ALERTS)],
        "scrape_configs": [{"job_name": "handbell", "static_configs": [{"targets": targets}]}],
    }
    return yaml.safe_dump(config)


def _send_mixed_traffic(site):
    connect(site, "acme", "xoxb-acme")
    site.slack.fail(RateLimit("0"), times=2, channel="C0OPS")
    site.slack.fail(Drop(stored=True), channel="C0THEIRS")
    site.twilio.fail(Refuse(21614))
    site.queue_many("abcdefghijkl")
    site.queue_many("mnopqr", type="chat", tenant="acme")
    site.queue_many("stuvw", type="sms", to=PERSON)
    site.wait_until_settled()


def _as_the_providers_saw_it(site):
    posts = Counter(post.channel for post in site.slack.posts)
    calls = Counter(call.channel for call in site.slack.calls if call.method == "chat.postMessage")
    creates = Counter(call.status for call in site.twilio.calls if call.method == "create")
    assert (posts, creates) == ({"C0OPS": 12, "C0THEIRS": 6}, {201: 4, 400: 1})
    deliveries = 'handbell_deliveries_total{{channel="{}", status="{}"}}'.format
    attempts = 'sum by (instance) (handbell_attempts_total{{channel="{}"}})'.format
    return {
        deliveries("hq", "delivered"): posts["C0OPS"],
        deliveries("slack", "delivered"): posts["C0THEIRS"],
        deliveries("text", "sent"): creates[201],
        deliveries("text", "delivered"): len(site.twilio.messages),
        deliveries("text", "failed"): creates[400],
        attempts("hq"): calls["C0OPS"],
        attempts("slack"): calls["C0THEIRS"],
        attempts("text"): creates.total(),
        'handbell_attempts_total{channel="hq", outcome="retry"}': 2,
        'handbell_delivery_latency_seconds_count{channel="slack"}': posts["C0THEIRS"],
        'handbell_repairs_total{kind="found"}': 1,
        "handbell_hq_failures_total": 1,
    }


def _values(prometheus, query):
    return [float(series["value"][1]) for series in prometheus.query(as_grafana_asks(query))]


def _firing(prometheus):
    return [one["labels"]["alertname"] for one in prometheus.alerts() if one["state"] == "firing"]
