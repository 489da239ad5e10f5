"""Limits, odd text and wrong routes each get one clear problem."""

import json
import socket
from http.client import HTTPResponse

from notices.documents import MAX_BYTES

from ..support.site import request
from .support import by_channel, problem


def status_before_the_body_ends(api, caller, route, header, start=b""):
    """Sends the head and the start of a body, and never the rest."""
    key = caller.headers.get("authorization", "none")
    head = f"{route} HTTP/1.1\r\nHost: localhost\r\nAuthorization: {key}\r\n{header}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", api.site.http_port), timeout=30) as connection:
        connection.sendall(head.encode() + start)
        with HTTPResponse(connection) as response:
            response.begin()
            assert response.getheader("content-type") == "application/problem+json"
            return response.status


def test_every_body_is_cut_off_at_the_limit_while_it_is_read_and_after_the_key(api):
    id = by_channel(api.acme.submit())["hq"]
    routes = [
        f"{method.upper()} {path.format(id=id, person='ana')}"
        + ("?tenant=acme" if "slack" in path or "people" in path else "")
        for path, methods in api.nobody.read("/openapi.json")["paths"].items()
        for method, operation in methods.items()
        if "requestBody" in operation and path != "/hooks/email"  # It has a limit of its own.
        if not path.startswith("/v1/me/")  # So do these, which take a token.
    ]
    assert len(routes) >= 9
    declared = f"Content-Length: {MAX_BYTES + 1}"
    endless = ("Transfer-Encoding: chunked", b"ffffff\r\n" + b" " * (MAX_BYTES + 1))
    for route in routes:
        assert status_before_the_body_ends(api, api.operator, route, declared) == 413
        assert status_before_the_body_ends(api, api.operator, route, *endless) == 413
        if "/v1/" in route:
            assert status_before_the_body_ends(api, api.nobody, route, declared) == 401


def test_each_limit_admits_its_own_value_and_names_itself_past_that(api):
    def padded(size):
        return api.acme.post("/v1/requests", content=json.dumps(request()).ljust(size))

    def to(count):
        rooms = [{"room": "ops"}] * count
        return api.acme.post("/v1/requests", json=request(to=rooms))

    def nested(levels):
        inner = json.loads("[" * (levels - 2) + "]" * (levels - 2))
        return api.acme.post("/v1/requests", json=request(data={"text": "hi", "inner": inner}))

    assert [one.status_code for one in (padded(MAX_BYTES), to(1000), nested(32))] == [202] * 3
    assert "1 MiB" in problem(padded(MAX_BYTES + 1), 413)
    assert "1,000 recipients" in problem(to(1001), 422)
    assert "32 levels" in problem(nested(33), 422)
    assert "32 levels" in problem(api.acme.post("/v1/requests", content="[" * 100_000), 422)


def test_a_bad_request_is_refused_with_its_field_and_nothing_is_stored(api):
    cases = {
        "": "not valid JSON",
        "[]": "JSON object",
        b"\xff": "UTF-8",
        json.dumps(request(type="alret")): "type:",
        json.dumps(request(to=[])): "to:",
        json.dumps(request("a\0b")): "data.text:",
        json.dumps(request(send_at="2030-01-01T09:00:00")): "send_at:",
    }
    for body, cause in cases.items():
        assert cause in problem(api.acme.post("/v1/requests", content=body), 422)
    assert api.site.sql("SELECT id FROM requests") == []


def test_odd_text_in_a_path_a_query_or_a_cursor_is_never_a_server_error(each_api):
    operator = each_api.operator
    for odd in ("%00", "a%00b", "%ff%fe", "%ed%a0%80", "%25s%3F", "'%0a", "x" * 201):
        for path in ("requests/{}", "notices/{}", "deliveries/{}"):
            assert operator.get("/v1/" + path.format(odd)).status_code in (404, 422)
        for path in ("batches/{}?tenant=acme", "connections/slack?tenant={}", "events?after={}"):
            assert operator.get("/v1/" + path.format(odd)).status_code in (404, 422)
        for path in ("requests/{}/withdraw", "notices/{}/read", "deliveries/{}/retry"):
            assert operator.post("/v1/" + path.format(odd)).status_code in (404, 422)
        for path in (
            "deliveries?key={}",
            "events?tenant={}",
            "usage/tenants?tenant={}",
            "usage/tenants?month={}",
            "people/{}/inbox?tenant=acme",
            "people/a/inbox?tenant={}",
        ):
            response = operator.get("/v1/" + path.format(odd))
            assert response.status_code == 422 or response.json()["items"] == []
        for path in ("deliveries?", "people/ana/inbox?tenant=acme&"):
            assert problem(operator.get(f"/v1/{path}cursor={odd}"), 422).startswith("cursor:")
    for limit in ("0", "501", "many", "9" * 30):
        assert problem(operator.get(f"/v1/deliveries?limit={limit}"), 422).startswith("limit:")
    problem(each_api.nobody.get("/v1/deliveries", headers={"Authorization": b"Bearer \xff"}), 401)


def test_a_wrong_path_or_method_is_a_problem_too(api):
    assert "/openapi.json" in problem(api.acme.get("/v1/nothing"), 404)
    assert "Allow" in problem(api.acme.get("/v1/requests"), 405)
    response = api.acme.post("/v1/connections/slack")
    problem(response, 405)
    assert response.headers["allow"] == "GET, PUT, DELETE"
    assert api.acme.post("/v1/people/u17").headers["allow"] == "GET, PUT, PATCH, DELETE"
