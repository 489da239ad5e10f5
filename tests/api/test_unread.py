"""Nothing that a caller gave is ignored: parameters, bodies and the Idempotency-Key header."""

import json
from contextlib import contextmanager
from threading import Thread
from typing import Annotated

import pytest
import uvicorn
from fastapi import Query

from handbell.http.app import create_app

from ..support.site import request
from ..support.waiting import wait_until
from .support import Caller, problem
from .test_access import calls_on_acmes_data, stored


def post(api, header, **fields):
    headers = [("Idempotency-Key", one) for one in (header if type(header) is list else [header])]
    return api.acme.post("/v1/requests", json=request(**fields), headers=headers)


@contextmanager
def running(app, port):
    server = uvicorn.Server(uvicorn.Config(app, port=port, log_config=None))
    thread = Thread(target=server.run)
    thread.start()
    try:
        wait_until(lambda: server.started)
        yield
    finally:
        server.should_exit = True
        thread.join()


def test_every_route_refuses_an_unknown_parameter_after_the_key_and_does_nothing(api):
    calls = calls_on_acmes_data(api)
    before = stored(api)
    for call in calls.values():
        call["params"] |= {"dry_run": "true"}
        detail = problem(api.operator.request(**call), 422)
        assert detail.startswith("dry_run: is not a parameter of this route")
        problem(api.nobody.request(**call), 401)
    assert stored(api) == before


@pytest.mark.parametrize(
    ("route", "detail"),
    [
        ("POST /v1/requests?tenant=a&tenant=b", "tenant: is given more than once"),
        ("POST /v1/requests?dry_run", "send it to POST /v1/preview"),
        ("POST /v1/requests?=1", "'': is not a parameter"),
        ("GET /v1/deliveries?limit=1&limit=2", "limit: is given more than once"),
        ("GET /v1/people/a/inbox?tenant=a&unread=1&unread=0", "unread: is given more than once"),
        ("GET /v1/people/a/inbox?tenant=a&unred=1", "did you mean 'unread'?"),
    ],
)
def test_a_parameter_that_would_be_half_read_is_named(api, route, detail):
    body = request() if route.startswith("POST") else None
    assert detail in problem(api.operator.request(*route.split(), json=body), 422)
    assert api.site.sql("SELECT id FROM requests") == []


def test_a_new_route_is_covered_and_its_lists_may_repeat(embedded):
    app = create_app(embedded.service)

    @app.get("/v1/new")
    def new(
        tag: Annotated[list[str], Query()],
        size: Annotated[list[int] | None, Query()] = None,
        name: str = "",
    ):
        return [tag, size]

    with running(app, embedded.http_port), Caller(embedded) as client:
        assert client.get("/v1/new?tag=a&tag=b&size=1&size=2").json() == [["a", "b"], [1, 2]]
        assert problem(client.get("/v1/new?tag=a&name=a&name=b"), 422).startswith("name:")
        assert problem(client.get("/v1/new?tag=a&other=1"), 422).startswith("other:")


def test_a_route_that_takes_no_body_refuses_one_that_holds_anything(api):
    calls = calls_on_acmes_data(api)
    before = stored(api)
    for call in calls.values():
        if call.pop("json") is None:
            for body in ('{"only": "ana"}', " " * 2000 + "1", iter([b"a=b"])):
                assert "takes none" in problem(api.operator.request(**call, content=body), 422)
    assert stored(api) == before
    for nothing in ("", "\n", "{}", "{ }", "null"):
        assert api.acme.request(**calls["withdraw_request"], content=nothing).status_code == 200


def test_the_header_is_the_requests_key_however_it_is_written(api):
    key = 'run "812"\\'
    first = post(api, key)
    assert (first.status_code, first.json()["key"]) == (202, key)
    for repeat in (post(api, json.dumps(key)), post(api, key, key=key), post(api, [], key=key)):
        assert (repeat.status_code, repeat.json()["id"]) == (200, first.json()["id"])
    assert "conflict" in problem(post(api, key, text="other words"), 409)
    assert post(api, "k" * 200, key=None).json()["key"] == "k" * 200


def test_a_header_that_cannot_be_the_key_is_refused_with_the_cause(api):
    for header, cause in [
        ("", "must not be empty"),
        ('""', "must not be empty"),
        ("k" * 201, "200 characters"),
        (["a", "b"], "more than once"),
        ('"a", "b"', "not one quoted string"),
        ('"a', "not one quoted string"),
        ("clé".encode(), "printable ASCII"),
    ]:
        detail = problem(post(api, header), 422)
        assert detail.startswith("Idempotency-Key:") and cause in detail
    assert problem(post(api, "a", key="b"), 422).startswith("key: differs")
    assert api.site.sql("SELECT id FROM requests") == []


def test_the_document_has_the_header_and_the_refusals(api):
    paths = api.nobody.read("/openapi.json")["paths"]
    submit = paths["/v1/requests"]["post"]
    assert {one["name"] for one in submit["parameters"]} == {"tenant", "Idempotency-Key", "Prefer"}
    for path, methods in paths.items():
        for operation in methods.values():
            assert {"408", "431"} <= set(operation["responses"])
            assert "422" in operation["responses"] or not path.startswith("/v1/")
