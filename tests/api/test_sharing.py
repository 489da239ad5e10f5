"""Requests that arrive together share a transaction, and none suffers for another."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPResponse

import psycopg2
import pytest

from handbell.http.server import serving
from storage.access import keys
from storage.engine import database

from ..support.site import Site, request
from ..support.waiting import wait_until
from .support import Api, Caller, connect, head, problem, served

LOOPS = "{% for a in rows %}{% for b in rows %}{% for c in rows %}" + "{% endfor %}" * 3


@pytest.fixture
def on_postgres(tmp_path, postgres):
    with Site(tmp_path, postgres.new_database()) as site, served(site) as api:
        yield api


@contextmanager
def writes_held(site):
    with database.transaction():
        if database.is_postgres():
            database.execute(("LOCK TABLE requests IN SHARE MODE", ()))
        yield


def send(site, caller, body, *headers):
    connection, content = connect(site), json.dumps(body).encode()
    length = f"Content-Length: {len(content)}"
    connection.sendall(head("POST /v1/requests", caller, length, *headers) + content)
    return connection


def result(connection):
    with connection, HTTPResponse(connection) as response:
        response.begin()
        return response.status, json.load(response)


def together(api, calls):
    """They all wait behind a first request, and so are taken at once."""
    for caller in {caller for caller, _ in calls} | {api.acme}:
        caller.read("/v1/deliveries")
    with writes_held(api.site):
        first = send(api.site, api.acme, request("first"))
        connections = [send(api.site, caller, body) for caller, body in calls]
        problem(api.acme.post("/v1/requests", json={}), 422)  # Its key is checked after theirs.
    assert result(first)[0] == 202
    return [result(connection) for connection in connections]


def stored(site):
    return site.sql("SELECT count(*) FROM requests")[0][0]


def test_tenants_share_a_transaction_and_each_gets_its_own_answer(each_api):
    callers = [each_api.acme, each_api.globex] * 10
    answers = together(each_api, [(one, request(key=f"k{n}")) for n, one in enumerate(callers)])
    assert [(status, one["key"], one["tenant"]) for status, one in answers] == [
        (202, f"k{n}", tenant) for n, tenant in enumerate(["acme", "globex"] * 10)
    ]
    assert each_api.site.sql("SELECT count(DISTINCT created_at) FROM requests")[0][0] < 10
    assert stored(each_api.site) == 21


def test_refusals_repeats_and_conflicts_in_one_transaction_are_each_their_own(each_api):
    acme = each_api.acme
    acme.submit("one", key="old")
    bodies = [
        request("same", key="twice"),
        request("same", key="twice"),
        request("this", key="rivals"),
        request("that", key="rivals"),
        request("two", key="old"),
        request(type="unknown", key="refused"),
        request(data={}),
        request(),
    ]
    statuses, answers = zip(*together(each_api, [(acme, one) for one in bodies]), strict=True)
    assert (sorted(statuses[:2]), answers[0]["id"]) == ([200, 202], answers[1]["id"])
    assert (sorted(statuses[2:4]), statuses[4:]) == ([202, 409], (409, 422, 422, 202))
    assert stored(each_api.site) == 5


def test_a_request_that_the_database_rejects_fails_alone(each_api):
    site = each_api.site
    site.sql("CREATE UNIQUE INDEX one_poison ON words (body) WHERE body = 'poison'")
    each_api.acme.submit("poison")
    texts = ["good", "good", "poison", "good"]
    answers = together(each_api, [(each_api.globex, request(text)) for text in texts])
    assert [status for status, _ in answers] == [202, 202, 500, 202]
    assert stored(site) == 5


@pytest.mark.parametrize("field", ["key", "topic"])
def test_requests_that_wait_for_a_lock_hold_up_no_others(on_postgres, field):
    api, site = on_postgres, on_postgres.site
    api.acme.submit(**{field: "held"})
    with closing(psycopg2.connect(site.database_url)) as other:
        if field == "key":
            other.cursor().execute("UPDATE requests SET type = type")
        else:
            other.cursor().execute(
                "SELECT pg_advisory_xact_lock(2, n) FROM generate_series(0, 63) n"
            )
        waiting = [send(site, api.acme, request(**{field: "held"})) for _ in range(12)]
        wait_until(lambda: site.sql("SELECT count(*) FROM pg_locks WHERE NOT granted")[0][0] == 2)
        api.acme.submit()
        api.acme.submit(type="personal", to=[{"person": f"p{n}"} for n in range(20)])
        api.globex.submit(key="held", batch="held")
        assert stored(site) == 4
    assert {result(one)[0] for one in waiting} == {200 if field == "key" else 202}


def test_a_small_request_does_not_wait_for_every_heavy_template(store):
    store.configure(types={"heavy": {"channels": ["hq"], "body": LOOPS + "done"}})
    heavy = request(type="heavy", data={"rows": list(range(45))})
    with served(store) as api:
        *slow, (status, small) = together(api, [(api.acme, heavy)] * 6 + [(api.globex, request())])
    assert status == 202 and {status for status, _ in slow} == {202}
    assert sum(one["created_at"] > small["created_at"] for _, one in slow) >= 3


def test_a_revoked_key_is_turned_away_among_good_ones(each_api):
    key, secret = keys.create("acme")
    with Caller(each_api.site, secret) as leaving:
        callers = [leaving, each_api.globex] * 5
        for caller in callers[:2]:
            caller.submit()
        keys.revoke(key.id)
        connections = [send(each_api.site, caller, request()) for caller in callers]
    assert [result(one)[0] for one in connections] == [401, 202] * 5


def test_shutdown_answers_those_that_wait_to_be_stored(store):
    api = Api(store)
    with ExitStack() as server, ThreadPoolExecutor(1) as elsewhere:
        server.enter_context(serving(store.service))
        with api.acme, writes_held(store):
            api.acme.read("/v1/deliveries")
            connections = [send(store, api.acme, request()) for _ in range(10)]
            problem(api.acme.post("/v1/requests", json={}), 422)
            elsewhere.submit(server.close)
            wait_until(lambda: not is_listening(store))
        assert [result(one)[0] for one in connections] == [202] * 10
    assert stored(store) == 10


def is_listening(site):
    try:
        connect(site).close()
    except ConnectionError:
        return False
    return True
