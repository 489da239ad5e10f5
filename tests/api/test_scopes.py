"""A key's scopes, its label and its time of last use."""

import html
import re
from inspect import ismodule

import pytest

from handbell import actions, pages
from handbell.http import requests, scopes
from notices.scope import Scope
from storage.access import keys
from storage.engine import database

from ..pages.visitor import Visitor, words
from ..recovery import crashes
from ..support.site import request
from ..support.waiting import wait_until
from .support import ANA, PHONE, Caller, fault
from .test_access import calls_on_acmes_data, stored

# The first that matches a method and a path. This says it again, apart from the routes.
ROUTES = {
    r"post /v1/(requests|preview|.*/withdraw)": "send",
    r"\w+ /v1/(people/.*|notices/.*/read)": "people",
    r"get /v1/(requests|notices|deliveries|batches|events|usage)\b.*": "read",
    r".*": "operate",
}
PAGES = {
    r".*/withdraw": "send",
    r"/people": "people",
    r".*/(retry|resolve|pause|resume)": "operate",
    r".*": "read",
}
OPEN_PAGES = {"sign_in_form", "sign_in", "stylesheet", "icon"}


def needed(table, route):
    return next(scope for pattern, scope in table.items() if re.fullmatch(pattern, route))


def test_every_keyed_route_names_a_scope(api):
    paths = api.nobody.read("/openapi.json")["paths"]
    operations = [one for methods in paths.values() for one in methods.values()]
    unnamed = [one["operationId"] for one in operations if {"key": []} in one.get("security", [])]
    assert unnamed == [], "put @needs(Scope...) under the route's decorator"


def test_every_route_against_every_scope(api):
    calls = calls_on_acmes_data(api)
    paths = api.nobody.read("/openapi.json")["paths"].values()
    ways = {one["operationId"]: one.get("security") for path in paths for one in path.values()}
    secrets = {scope: keys.create(None, scopes=[scope])[1] for scope in Scope}
    for name, call in calls.items():
        scope = needed(ROUTES, f"{call['method']} {call['url']}")
        assert {"key": [scope]} in ways[name], name
        before = stored(api)
        for held in sorted(Scope, key=scope.__eq__):  # The right one comes last.
            assert stored(api) == before, name
            answer = api.nobody.request(
                **call, headers={"Authorization": f"Bearer {secrets[held]}"}
            )
            if held == scope:
                assert answer.is_success or answer.status_code == 409, name
            else:
                assert fault(answer) == (403, "missing_scope", None), name


def test_a_scope_never_widens_a_role(api):
    with Caller(api.site, keys.create("acme", scopes=["operate", "read"])[1]) as caller:
        assert fault(caller.delete("/v1/tenants/acme"))[:2] == (403, "forbidden")
        assert fault(caller.get("/v1/usage/tenants?tenant=globex"))[:2] == (403, "forbidden")


def test_a_route_that_names_no_scope_serves_no_key(api, monkeypatch):
    monkeypatch.delitem(scopes._NEEDED, requests.preview_request)
    assert fault(api.operator.post("/v1/preview", json=request())) == (500, "internal", None)


def test_a_key_that_only_sends_is_shown_no_stored_address(api):
    api.acme.connect("xoxb-acme")
    record = {"phone": PHONE, "slack_user": "U0ANA", "email": "ana@example.com"}
    api.acme.put("/v1/people/ana", json=record).raise_for_status()
    body = request(type="personal", to=[{"person": "ana"}], key="k")
    with Caller(api.site, keys.create("acme", scopes=["send"])[1]) as sender:
        answers = [
            sender.post(f"/v1/{to}", json=body) for to in ("preview", "requests", "requests")
        ]
        answers.append(sender.post(f"/v1/requests/{answers[-1].json()['id']}/withdraw"))
    assert [one.status_code for one in answers] == [200, 202, 200, 200]
    assert [value for value in record.values() for one in answers if value in one.text] == []


def test_every_page_and_action_against_every_scope(api):
    modules = [one for one in vars(pages).values() if ismodule(one) and hasattr(one, "routes")]
    routes = [one for module in modules for one in module.routes.routes]
    routes = [one for one in routes if one.name not in OPEN_PAGES]
    assert len(routes) > 20
    for held in Scope:
        with Visitor(api.site.http_url) as visitor:
            visitor.sign_in(scopes=["read", held])
            for route in sorted(routes, key=lambda one: one.name == "sign_out"):
                path, scope = route.path.format(id="x"), needed(PAGES, route.path)
                answer = visitor.act(path) if "POST" in route.methods else visitor.get(path)
                is_refused = answer.status_code == 403 and f"scope {scope}" in words(answer)
                assert is_refused == (scope not in ("read", held)), (held, route.name)


def test_a_key_that_may_not_read_cannot_sign_in(api):
    secret = keys.create(None, scopes=["send", "people", "operate"])[1]
    with Visitor(api.site.http_url) as visitor:
        answer = visitor.post("/sign-in", data={"key": secret})
    assert answer.status_code == 403 and "scope read" in words(answer)
    assert api.site.sql("SELECT * FROM sessions") == []


@pytest.mark.parametrize("held", Scope)
def test_pages_offer_what_the_scopes_allow_and_nothing_else(api, held):
    site = api.site
    api.acme.put("/v1/people/ana", json={}).raise_for_status()
    result = api.acme.submit(type="personal", to=[ANA], batch="news")
    actions.pause("acme", None, "an operator")
    shown = [
        *("/", "/deliveries?q=ana", "/batch?name=news&tenant=acme", f"/requests/{result['id']}"),
        f"/notices/{result['notices'][0]['id']}",
        *(f"/deliveries/{id}" for id in (crashes.failed(site), crashes.ambiguous(site))),
    ]
    with Visitor(site.http_url) as visitor:
        visitor.sign_in(scopes=["read", held])
        text = "".join(visitor.get(path).raise_for_status().text for path in shown)
    offered = re.findall(r'(?:href|action)="(/[^"?#]*)', html.unescape(text))
    assert {needed(PAGES, path) for path in offered} == {"read", held}


def test_a_key_is_listed_with_its_label_and_scopes(embedded):
    create = ("key", "create", "--operator")
    embedded.cli(*create, "--label", "billing é", "--scope", "read", "--scope", "send")
    assert "people" in embedded.cli(*create, "--scope", "write", exit=2).stderr
    assert "one line" in embedded.cli(*create, "--label", "a\nb", exit=2).stderr
    [key] = embedded.json("key", "list")
    assert (key["label"], key["scopes"]) == ("billing é", ["send", "read"])
    assert key["last_used_at"] is None
    assert "send,read" in embedded.cli("key", "list").stdout


def test_the_time_of_last_use_is_written_at_most_once_a_minute(each_api):
    api = each_api

    def used_at():
        return {key.tenant: key.used_at for key in keys.every()}

    api.acme.read("/v1/usage")
    first = wait_until(lambda: used_at()["acme"])
    api.site.clock.advance(30)
    api.acme.read("/v1/usage")
    api.globex.read("/v1/usage")
    wait_until(lambda: used_at()["globex"])
    assert (used_at()["acme"], used_at()[None]) == (first, None)
    api.site.clock.advance(30)
    api.acme.read("/v1/usage")
    wait_until(lambda: used_at()["acme"] >= first + 60)


def test_calls_are_answered_while_the_time_of_use_cannot_be_written(api):
    with database.transaction():  # It holds SQLite's one write lock.
        assert api.acme.read("/v1/usage") == {}
    wait_until(lambda: keys.every()[1].used_at)
