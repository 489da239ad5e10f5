"""`handbell serve` and `handbell run`, and what the probes say."""

import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPResponse

import psycopg2
import pytest

from storage.access import keys

from ..support.servers import start_postgres
from ..support.site import Site, request
from ..support.waiting import wait_until
from .support import ANA, PHONE, Caller, by_channel, problem, served


@pytest.fixture
def taken_port(embedded):
    with socket.create_server(("127.0.0.1", embedded.http_port)):
        yield embedded.http_port


def test_run_takes_a_request_delivers_it_and_logs_nothing_personal(embedded):
    site, secret = embedded, keys.create("acme")[1]
    site.configure(http={"public_url": site.http_url})
    process = site.spawn("handbell", "run", ready="serving HTTP", HANDBELL_LOG_LEVEL="debug")
    with Caller(site, secret) as acme:
        acme.connect("xoxb-marker")
        result = acme.submit("marker", type="personal", to=[ANA | {"person": "marker"}])
        site.wait_for(by_channel(result)["text"], "delivered")
        assert acme.read("/v1/people/marker/inbox")["unread"] == 1
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 0
    assert [one for one in ("marker", PHONE[2:], secret) if one in site.logs()] == []


def test_serve_only_stores_and_answers_the_call_in_flight_before_it_stops(embedded):
    def is_refusing():
        with socket.socket() as probe:
            return probe.connect_ex(address) != 0

    address, body = ("127.0.0.1", embedded.http_port), json.dumps(request()).encode()
    head = (
        f"POST /v1/requests HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
        f"Authorization: Bearer {keys.create('acme')[1]}\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    process = embedded.spawn("handbell", "serve", ready="serving HTTP", SLACK_BOT_TOKEN="")
    with socket.create_connection(address, timeout=30) as connection:
        connection.sendall(head.encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 100")
        process.send_signal(signal.SIGTERM)
        wait_until(is_refusing)
        connection.sendall(body)
        with HTTPResponse(connection) as response:
            response.begin()
            id = by_channel(json.load(response))["hq"]
    assert process.wait(30) == 0
    assert embedded.delivery(id).status == "queued"


def test_serve_stops_with_one_line_if_its_port_is_taken(embedded, taken_port):
    [line] = embedded.cli("serve", exit=1).stderr.splitlines()
    assert str(taken_port) in line and "in use" in line and "[http] listen" in line


def test_run_delivers_although_its_port_is_taken(embedded, taken_port):
    embedded.spawn("handbell", "run", ready="delivering without HTTP")
    embedded.wait_for(embedded.queue(), "delivered")
    [line] = [line for line in embedded.logs().splitlines() if "without HTTP" in line]
    assert json.loads(line)["level"] == "error" and str(taken_port) in line


def test_serve_stops_with_one_line_if_it_could_not_verify_callbacks(embedded):
    embedded.configure(http={"public_url": embedded.http_url})
    [line] = embedded.cli("serve", exit=1, TWILIO_AUTH_TOKEN="").stderr.splitlines()
    assert "TWILIO_AUTH_TOKEN" in line


def test_a_database_outage_is_503_and_ends_unaided(tmp_path):
    with (
        start_postgres() as server,
        Site(tmp_path, server.new_database()) as site,
        served(site) as api,
    ):
        assert api.nobody.read("/readyz") == {"status": "ok"}
        server.stop()
        assert "database" in problem(api.nobody.get("/readyz"), 503)
        response = api.acme.post("/v1/requests", json=request())
        assert "database" in problem(response, 503) and response.headers["retry-after"]
        assert api.nobody.read("/healthz") == {"status": "ok"}
        server.start()
        assert api.nobody.read("/readyz") == {"status": "ok"}
        api.acme.submit()


def test_the_probes_answer_while_the_database_keeps_every_route_waiting(tmp_path, postgres):
    with (
        Site(tmp_path, postgres.new_database()) as site,
        served(site) as api,
        ThreadPoolExecutor(12) as pool,
    ):
        with closing(psycopg2.connect(site.database_url)) as other:
            other.cursor().execute("LOCK TABLE api_keys, schema_migration")
            waiting = [pool.submit(api.acme.submit) for _ in range(12)]
            assert "did not answer" in problem(api.nobody.get("/readyz"), 503)
            assert api.nobody.read("/healthz") == {"status": "ok"}
            assert not any(call.done() for call in waiting)
        assert len({call.result()["id"] for call in waiting}) == 12


def test_a_schema_of_another_version_is_not_ready(each_api):
    each_api.site.sql("UPDATE schema_migration SET name = name || '_newer'")
    assert "upgrade Handbell" in problem(each_api.nobody.get("/readyz"), 503)


def test_an_unexpected_fault_is_a_problem_that_quotes_nothing(tmp_path, postgres):
    with Site(tmp_path, postgres.new_database()) as site, served(site) as api:
        site.sql("DROP TABLE events")
        response = api.acme.post("/v1/requests", json=request())
        assert problem(response, 500) == "something unexpected happened"
        assert api.acme.read("/v1/deliveries")["items"] == []
