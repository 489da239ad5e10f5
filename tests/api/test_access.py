"""Who may call which route. The routes come from the OpenAPI document, so none is left out."""

import re

from storage.access import keys

from ..support.site import request
from .support import ANA, Caller, by_channel, problem

BODIES = {
    "submit_request": request(tenant="acme"),
    "preview_request": request(tenant="acme"),
    "connect_slack": {"token": "xoxb-other"},
    "replace_person": {"name": "Ana"},
    "change_person": {"name": "Ana"},
    "create_token": {},
    "mark_inbox_read": {},
    "resolve_delivery": {"status": "failed"},
    "report_on_delivery": {"identity": "r1", "kind": "failed"},
}
FOR_OPERATORS = {"retry_delivery", "resolve_delivery", "report_on_delivery", "erase_tenant"}
TABLES = ("requests", "notices", "deliveries", "events", "slack_workspaces", "people", "batches")


def takes_a_tenant(operation):
    return any(
        (one["name"], one["in"]) == ("tenant", "query") for one in operation.get("parameters", [])
    )


def calls_on_acmes_data(api):
    api.acme.connect("xoxb-acme")
    api.acme.put("/v1/people/ana", json={})
    result = api.acme.submit("for acme alone", type="personal", to=[ANA])
    api.acme.submit(type="personal", to=[ANA], batch="news")
    named = {"person": "ana", "tenant": "acme", "name": "news"}
    ids = {
        "requests": result["id"],
        "people": result["notices"][0]["id"],
        "notices": result["notices"][0]["id"],
        "deliveries": by_channel(result)["text"],
    }
    calls = {}
    for path, methods in api.nobody.read("/openapi.json")["paths"].items():
        for method, operation in methods.items():
            if not path.startswith("/v1/"):
                assert path in (
                    "/healthz",
                    "/inbox.js",
                    "/readyz",
                    "/hooks/twilio",
                    "/hooks/twilio/incoming",
                    "/hooks/email",
                )
                continue
            if path.startswith("/v1/me/"):
                assert operation["security"] == [{"token": []}]
                continue
            assert "key" in operation["security"][0]
            name = operation["operationId"]
            calls[name] = {
                "method": method,
                "url": path.format(id=ids.get(path.split("/")[2]), **named),
                "params": {"tenant": "acme"} if takes_a_tenant(operation) else {},
                "json": BODIES.get(name),
            }
    assert calls.keys() >= BODIES.keys() | FOR_OPERATORS
    for name in ("disconnect_slack", "erase_person", "erase_tenant"):
        calls[name] = calls.pop(name)  # Last, as these take what the others act on.
    return calls


def stored(api):
    return [sorted(api.site.sql(f"SELECT * FROM {table}"), key=str) for table in TABLES]


def test_a_missing_wrong_or_revoked_key_gets_nothing_from_any_route(api):
    calls = calls_on_acmes_data(api)
    before = stored(api)
    revoked = [keys.create("acme")[1], keys.create(None)[1]]
    for secret in revoked:
        with Caller(api.site, secret) as caller:
            assert caller.read("/v1/deliveries")["items"]
        keys.revoke(secret)
    for secret in (None, "hb_wrong", api.operator_key.id, *revoked):
        with Caller(api.site, secret) as caller:
            for call in calls.values():
                response = caller.request(**call)
                problem(response, 401)
                assert response.headers["www-authenticate"] == "Bearer"
    assert stored(api) == before


def test_another_tenants_key_gets_nothing_from_any_route(each_api):
    calls = calls_on_acmes_data(each_api)
    before = stored(each_api)
    for call in calls.values():
        response = each_api.globex.request(**call)
        never_made = re.sub(r"_[0-9a-f]{24}", "_" + "0" * 24, call["url"])
        if never_made == call["url"] or call["params"]:
            problem(response, 403)
        else:
            problem(response, 404)
            assert response.text == each_api.globex.request(**call | {"url": never_made}).text
    assert each_api.globex.read("/v1/deliveries")["items"] == []
    assert each_api.globex.read("/v1/people/ana/inbox")["unread"] == 0
    problem(each_api.globex.delete("/v1/connections/slack"), 404)
    assert stored(each_api) == before


def test_a_tenants_key_does_everything_but_an_operators_work(api):
    calls = calls_on_acmes_data(api)
    before = stored(api)
    for name in FOR_OPERATORS:
        assert "operator" in problem(api.acme.request(**calls.pop(name)), 403)
    assert stored(api) == before
    assert [name for name, call in calls.items() if not api.acme.request(**call).is_success] == []


def test_an_operator_names_the_tenant_where_a_route_needs_one(api):
    api.acme.tell()
    api.globex.submit()
    assert problem(api.operator.get("/v1/people/ana/inbox"), 422).startswith("tenant:")
    assert api.operator.read("/v1/people/ana/inbox", tenant="acme")["unread"] == 1
    assert len(api.operator.read("/v1/deliveries", tenant="globex")["items"]) == 1
    everyones = api.operator.read("/v1/deliveries")["items"]
    assert {item["tenant"] for item in everyones} == {"acme", "globex"}

    connection = {"token": "xoxb-globex"}
    problem(api.operator.put("/v1/connections/slack", json=connection), 422)
    api.operator.put("/v1/connections/slack?tenant=globex", json=connection).raise_for_status()
    assert api.site.service.workspaces.tenants() == ["globex"]


def test_a_key_is_printed_once_stored_hashed_and_revoked_by_its_id(api):
    site = api.site
    [secret] = site.cli("key", "create", "--tenant", "initech").stdout.splitlines()
    with Caller(site, secret) as caller:
        assert caller.submit()["tenant"] == "initech"
        listed = site.json("key", "list")
        assert secret not in str(listed) + str(site.sql("SELECT * FROM api_keys"))
        assert [(key["role"], key["tenant"]) for key in listed[::3]] == [
            ("operator", None),
            ("tenant", "initech"),
        ]
        site.cli("key", "revoke", listed[-1]["id"])
        problem(caller.get("/v1/deliveries"), 401)


def test_a_key_is_for_a_tenant_or_an_operator_and_never_by_default(embedded):
    assert "--operator" in embedded.cli("key", "create", exit=2).stderr
    embedded.cli("key", "create", "--operator", "--tenant", "acme", exit=2)
    assert "no key" in embedded.cli("key", "revoke", "key_0", exit=1).stderr
    [made] = embedded.json("key", "create", "--operator")
    assert keys.every() == [keys.authenticate(made["key"])]
    assert keys.every()[0].tenant is None


def test_a_request_is_for_the_tenant_that_its_address_names(api):
    path = "/v1/requests?tenant=acme"
    assert api.operator.post(path, json=request()).json()["tenant"] == "acme"
    problem(api.operator.post(path, json=request(tenant="globex")), 403)
    problem(api.globex.post(path, json=request()), 403)
