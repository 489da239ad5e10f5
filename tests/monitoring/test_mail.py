"""Mail in the metrics, the alerts and the list of dead letters."""

import signal

import pytest
import yaml

from handbell import actions
from handbell.standins import SmtpStandIn, Stage
from handbell.standins.faults import Say
from storage.queue import exhausted
from storage.reads import history

from ..mail import relays
from ..support.servers import start_prometheus
from ..support.waiting import wait_until
from .support import RULES, Scrape

QUICKLY = {"retry_base_seconds": 0.001, "retry_cap_seconds": 0.001, "sweep_seconds": 0.05}


@pytest.fixture
def relay():
    with SmtpStandIn() as stand_in:
        yield stand_in


def exhaust(site, relay, user):
    relay.fail(Stage.RCPT, Say("451 4.3.0 Try again later"), times=8, to=f"{user}@example.test")
    id = relays.queue(site, user)
    assert site.wait_for(id, "failed").reason == "attempts_exhausted"
    return id


def test_exhausted_mail_is_listed_until_it_is_retried_or_cleared(store, relay):
    relays.install(store, relay)
    store.configure(delivery=QUICKLY)
    with store.worker():
        retried, cleared = exhaust(store, relay, "ann"), exhaust(store, relay, "bob")
        assert store.json("dead-letters") == [
            {"queue": "mail", "delivery": id, "cleared": False} for id in (retried, cleared)
        ]
        actions.retry(store.service, retried, "someone")
        assert exhausted.counts() == {"mail": 1}
        assert store.cli("dead-letters", "--clear").stdout.endswith(f"{cleared}\nCleared 1.\n")

        actions.withdraw(history.entry(cleared).request.id, operator="someone")
        later = exhaust(store, relay, "cy")
    assert exhausted.waiting() == [("mail", later)]


def test_sent_mail_fires_nothing_and_exhausted_mail_fires_until_it_is_retried(embedded, relay):
    relays.install(embedded, relay)
    embedded.configure(delivery=QUICKLY)
    rules = embedded.folder / "alerts.yml"
    at_once = [rule | {"for": "0s"} for rule in RULES]
    rules.write_text(yaml.safe_dump({"groups": [{"name": "handbell", "rules": at_once}]}))
    target = {"targets": [f"127.0.0.1:{embedded.metrics_port}"]}
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "250ms"},
        "rule_files": [str(rules)],
        "scrape_configs": [{"job_name": "handbell", "static_configs": [target]}],
    }
    with embedded.worker(serves_metrics=True), start_prometheus(yaml.safe_dump(config)) as server:

        def firing():
            return [alert["labels"]["alertname"] for alert in server.alerts()]

        embedded.wait_for(relays.queue(embedded, "ann"), "sent")
        embedded.sql("UPDATE deliveries SET due_at = due_at - 9999, tried_at = tried_at - 9999")
        id = exhaust(embedded, relay, "bob")
        wait_until(lambda: firing() == ["HandbellMailExhausted"], what="the alert, alone")
        embedded.wait_for(actions.retry(embedded.service, id, "someone").delivery.id, "sent")
        wait_until(lambda: not firing(), what="the alert to clear")
        seen = Scrape(embedded.metrics_url)

    assert seen("deliveries_total", channel="email", status="sent") == len(relay.mails) == 2
    assert seen("attempts_total", channel="email", outcome="retry") == 8
    assert seen("delivery_latency_seconds_count", channel="email") == 2
    assert not any(one.value for one in seen.samples if one.name == "handbell_open_deliveries")
    assert "example.test" not in seen.text


def test_any_worker_takes_mail_and_dramatiqs_own_limit_does_not_cut_its_call_short(servers, relay):
    relays.install(servers, relay)
    relay.latency = 3
    options = ("-p", 1, "--queues", "text", "--worker-shutdown-timeout", 1)
    worker = servers.spawn("dramatiq", "actors", *options)
    id = relays.queue(servers, "ann")
    wait_until(lambda: relay.stages[Stage.DOT], what="the mail's closing dot")
    worker.send_signal(signal.SIGTERM)
    assert worker.wait(60) == 0
    assert servers.delivery(id).status == "sent"
