import json
import logging
import signal
import subprocess
import sys

import pytest

from actors.runtime import logs, messages, topology
from handbell.standins.faults import RawAnswer, Refuse
from notices.errors import SetupError
from storage.engine import database

from ..support.waiting import wait_until
from .support import Scrape, connect, log_lines

PHONE = "+12025550177"
MARKERS = ("MARKER", PHONE[2:])
DRAMATIQ = ("dramatiq", "actors", "-p", 1, "--skip-logging")


@pytest.mark.parametrize("command", ["dramatiq actors -p 1 -vv", "handbell run"])
def test_no_secret_number_or_text_leaks_at_debug_level(servers, rabbitmq, command):
    site = servers
    site.twilio.auth_token = "MARKER-twilio"
    site.environment |= {
        "HANDBELL_LOG_LEVEL": "debug",
        "HANDBELL_DATABASE_URL": site.database_url.replace("@", ":MARKER-password@"),
        "SLACK_BOT_TOKEN": "xoxb-MARKER-hq",
        "TWILIO_AUTH_TOKEN": site.twilio.auth_token,
    }
    site.configure(
        delivery={"retry_base_seconds": 0.01, "retry_cap_seconds": 0.01},
        http={"public_url": site.http_url},  # Callbacks carry the number too.
    )
    connect(site, "acme", "xoxb-MARKER-tenant")
    # The trace holds a copy of everything that is published to this virtual host.
    rabbitmq.ctl("trace_on", "--vhost", site.broker_url.rpartition("/")[2])
    with topology.declared(site.broker_url) as channel:
        channel.queue_declare("trace", durable=True)
        channel.queue_bind("trace", "amq.rabbitmq.trace", "publish.#")

    process = site.spawn(*command.split())
    expected = _meet_every_kind_of_answer(site)
    for id, status in expected.items():
        site.wait_for(id, status)
    wait_until(lambda: Scrape(site.metrics_url)("dead_letters", queue="chat") == 1)
    metrics = Scrape(site.metrics_url).text
    process.send_signal(signal.SIGTERM)
    assert process.wait(60) == 0

    places = {
        "logs": site.logs(),
        "metrics": metrics,
        "stored errors": _stored_errors(),
        "broker messages": _take_all(site, ["trace"]),
        "dead letters": _take_all(site, map(topology.dead_letter_queue, messages.ALL_QUEUES)),
    }
    assert all(id in places["logs"] and id in places["broker messages"] for id in expected)
    assert "channel_not_found" in places["stored errors"]
    assert "dlv_" in places["dead letters"]
    for place, content in places.items():
        assert not [marker for marker in MARKERS if marker in content], place


def _meet_every_kind_of_answer(site):
    """Returns each delivery with the status that it should reach."""
    hq, tenant = {}, {"type": "chat", "tenant": "acme"}
    text = {"type": "sms", "to": [{"person": "u1", "phone": PHONE}]}
    cases = [
        (hq, None, "delivered"),
        (hq, Refuse("channel_not_found", echo=True), "failed"),
        (hq, Refuse("request_timeout", echo=True), "failed"),
        (hq, Refuse("MARKER_as_a_code", echo=True), "ambiguous"),
        (tenant, Refuse("is_archived", echo=True), "failed"),
        (text, None, "delivered"),
        (text, Refuse(21614, echo=True), "failed"),
        (text, RawAnswer(502, f"<p>MARKER {PHONE}</p>".encode()), "ambiguous"),
    ]
    site.slack.fail(Refuse("missing_scope", echo=True), times=None, method="conversations.history")
    expected = {}
    for number, (fields, fault, status) in enumerate(cases):
        words = f"MARKER text {number}"
        if fault:
            provider = site.twilio if fields is text else site.slack
            provider.fail(fault, times=None, containing=words)
        expected[site.queue(words, **fields)] = status
    return expected


def _stored_errors():
    queries = [
        "SELECT reason, reference FROM deliveries",
        "SELECT channels FROM notices",
        *(
            f"SELECT * FROM {table}"
            for table in ("events", "connections", "counters", "last_times")
        ),
    ]
    return repr([database.rows(query) for query in queries])


def _take_all(site, queues):
    taken = []
    with topology.declared(site.broker_url) as channel:
        for queue in queues:
            while (got := channel.basic_get(queue, auto_ack=True))[0]:
                taken.append((got[1].headers, got[2]))
    return repr(taken)


def test_a_database_that_is_away_is_reported_without_its_password(embedded):
    url = f"postgresql://handbell:MARKER@127.0.0.1:{embedded.http_port}/gone"
    environment = {"HANDBELL_DATABASE_URL": url, "HANDBELL_LOG_LEVEL": "debug"}
    worker = embedded.spawn(*DRAMATIQ, ready=None, **environment)
    said = embedded.cli("run", exit=1, **environment).stderr
    assert worker.wait(60) == 1
    for output in (said, worker.log.read_text()):
        assert "the database is unavailable" in output
        assert "MARKER" not in output


def test_logs_are_json_and_follow_each_attempt_through_its_stages(embedded):
    embedded.slack.fail(Refuse("request_timeout"))
    id = embedded.queue()
    process = embedded.spawn(*DRAMATIQ)
    last = embedded.wait_for(id, "delivered").attempt.id
    process.send_signal(signal.SIGTERM)
    process.wait(60)

    lines = [line for line in log_lines(process) if line.get("delivery") == id]
    told = {(line["attempt"] == last, line["stage"], line.get("outcome")) for line in lines}
    assert told == {
        (False, "claim", None),
        (False, "settle", "retry"),
        (True, "claim", None),
        (True, "settle", "accepted"),
    }


def test_a_dying_thread_is_logged_by_its_place_and_not_by_its_words():
    program = (
        "import threading; from actors.runtime import logs; logs.configure({}); "
        "threading.Thread(target=int, args=['MARKER']).start()"
    )
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert json.loads(said)["error"] == "ValueError"
    assert json.loads(said)["traceback"]
    assert "MARKER" not in said


def test_on_a_terminal_a_tenants_name_stays_on_its_line():
    fields = {"msg": "skipped", "levelname": "WARNING", "tenant": "a\n\x1b[2Jb", "code": None}
    line = logs.Formatter(as_json=False).format(logging.makeLogRecord(fields))
    assert line.endswith(r"warning skipped  tenant=a\n\x1b[2Jb")


def test_an_unknown_log_level_is_refused_by_name():
    with pytest.raises(SetupError, match="HANDBELL_LOG_LEVEL must be one of debug, info"):
        logs.configure({"HANDBELL_LOG_LEVEL": "loud"})
