"""What a person's token opens, and what it does not."""

import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from handbell.standins import SmtpStandIn
from notices.channel import Channel
from notices.people import MutedBy
from notices.settings import HttpSettings
from notices.suppression import Cause, Suppression
from notices.times import timestamp
from storage import people, suppressions
from storage.access import keys
from storage.engine import database

from ..api.support import ANA, PHONE, Caller, answer, by_channel, connect, head, problem, served
from ..api.test_access import calls_on_acmes_data
from .support import as_person, bodies, streaming

APP = "https://app.example.com"


def test_a_token_opens_one_inbox_and_no_other_route(api, caplog):
    caplog.set_level(logging.DEBUG)
    others = [api.acme.tell("bob's", "bob"), api.globex.tell("another ana's")]
    calls = calls_on_acmes_data(api)
    me = as_person(api)
    assert bodies(me) == ["hello", "for acme alone"]
    for call in calls.values():
        problem(me.request(**call), 401)
    for other in others:
        for action in ("read", "unread", "archive"):
            problem(me.post(f"/v1/me/inbox/{other['id']}/{action}"), 404)
        problem(me.post("/v1/me/inbox/read", json={"through": other["id"]}), 404)
    problem(me.get("/v1/me/inbox?person=bob"), 422)
    problem(me.post("/v1/me/inbox/read", content=" " * 40_000), 413)
    secret = me.headers["authorization"].split()[1]
    assert secret not in caplog.text + str(api.site.sql("SELECT * FROM person_tokens"))
    problem(api.nobody.get("/v1/me/inbox", params={"token": secret}), 401)
    for path, methods in api.nobody.read("/openapi.json")["paths"].items():
        for method in methods if path.startswith("/v1/me/") else ():
            for caller in (api.acme, api.operator, api.nobody):
                problem(caller.request(method, path.format(id=others[0]["id"])), 401)


def test_the_usual_mix_ups_are_named(api):
    me, item = as_person(api), api.acme.tell("hello")
    assert "opens only /v1/me" in problem(me.get("/v1/people/ana/inbox"), 401)
    assert "not a key" in problem(api.acme.get("/v1/me/inbox"), 401)
    for path in ("/v1/events?after=", "/v1/deliveries?cursor=", "/v1/people/ana/inbox?cursor="):
        assert "must be the next_cursor" in problem(api.acme.get(path + item["id"]), 422)
    assert "cursor" not in problem(api.acme.get("/v1/people/a%00/inbox"), 422)
    refused = me.patch("/v1/me/preferences", json={"categories": {"zzz": {"email": False}}})
    assert "a channel that is set up" in problem(refused, 422)


def test_a_token_is_short_lived_and_then_deleted(each_api):
    api, site = each_api, each_api.site
    for seconds in (0, 3601, 1.5, "60", True):
        refused = api.acme.post("/v1/people/ana/tokens", json={"ttl_seconds": seconds})
        assert problem(refused, 422).startswith("ttl_seconds:")
    usual, long = as_person(api), as_person(api, ttl_seconds=3600)
    site.clock.advance(880)
    assert bodies(usual) == []
    site.clock.advance(20)
    assert "expired" in problem(usual.get("/v1/me/inbox"), 401)
    site.sweep()
    assert len(site.sql("SELECT 1 FROM person_tokens")) == 1
    assert bodies(long) == []


@pytest.mark.parametrize("path", ["/v1/me/inbox", "/v1/people/ana/inbox"])
def test_an_item_is_read_unread_and_archived(each_api, path):
    caller = as_person(each_api) if "/me/" in path else each_api.acme
    first, second, third = (each_api.acme.tell(text)["id"] for text in "abc")
    read = caller.post(f"{path}/{first}/read").json()
    assert read["read_at"] and caller.post(f"{path}/{first}/read").json() == read
    assert caller.read(path)["unread"] == 2
    assert caller.post(f"{path}/{first}/unread").json()["read_at"] is None
    assert caller.post(f"{path}/read", json={"through": second}).json() == {
        "marked": 2,
        "unread": 1,
    }
    archived = caller.post(f"{path}/{third}/archive").json()
    assert archived["archived_at"] and caller.post(f"{path}/{third}/archive").json() == archived
    assert (bodies(caller, path), caller.read(path)["unread"]) == (["b", "a"], 0)


def test_marking_all_cancels_fallbacks_tells_the_feed_and_spares_what_is_not_due(store):
    waits = {"channels": ["console", "text"], "unless_read_within_seconds": {"text": 600}}
    store.configure(types={"nudge": {**waits, "body": "{{ text }}"}})
    with served(store) as api:
        fallback = by_channel(api.acme.submit(type="nudge", to=[ANA]))["text"]
        store.submit_many([{"tenant": "acme", "type": "personal", "to": [{"person": "ana"}]}] * 210)
        api.acme.tell("later", send_at=timestamp(store.clock.now() + 60))
        me = as_person(api)
        assert me.post("/v1/me/inbox/read").json() == {"marked": 211, "unread": 0}
        assert store.delivery(fallback).status == "cancelled"
        api.acme.read("/v1/events")
        assert store.sql("SELECT count(*) FROM feed WHERE type = 'notice.read'") == [(211,)]
        store.clock.advance(60)
        assert me.read("/v1/me/inbox")["unread"] == 1


def test_a_person_changes_their_preferences_as_their_own(embedded):
    code = {"channels": ["text"], "body": "{{ text }}", "required": True}
    with SmtpStandIn() as relay:
        embedded.configure(channels={"email": relay.table()}, types={"code": code})
    with served(embedded) as api:
        me = as_person(api)

        def change(**categories):
            return me.patch("/v1/me/preferences", json={"categories": categories})

        def personal(answer):
            return next(c["channels"] for c in answer["optional"] if c["category"] == "personal")

        shown = me.read("/v1/me/preferences")
        assert personal(shown) == {"email": True, "text": True}
        assert [one["category"] for one in shown["required"]] == ["code"]
        for bad in ({"code": {"text": False}}, {"cod": {"text": False}}, {"sms": {"email": False}}):
            assert problem(change(personal={"text": False}, **bad), 422).startswith("categories.")
        problem(change(personal={"console": False}), 422)
        assert people.get("acme", "ana") is None

        assert personal(change(personal={"email": False}).json()) == {"email": False, "text": True}
        assert people.get("acme", "ana").muted["personal"][Channel.EMAIL].by is MutedBy.PERSON
        [notice] = api.acme.submit(type="personal", to=[ANA | {"email": "a@example.org"}])[
            "notices"
        ]
        assert notice["channels"]["email"]["reason"] == "muted"

        api.acme.patch("/v1/people/ana", json={"email": "a@example.org", "muted": None})
        with database.transaction():
            unsubscribe = Suppression(Cause.UNSUBSCRIBE, 1, "acme", "personal")
            suppressions.add(suppressions.digest_of("a@example.org"), unsubscribe)
        assert personal(me.read("/v1/me/preferences"))["email"] is False
        assert personal(change(personal={"email": True}).json())["email"] is True


def test_another_tenants_refusal_shows_in_preferences_no_more_than_in_a_skip(api):
    api.acme.patch("/v1/people/ana", json={"phone": PHONE})
    refusal = Suppression(Cause.REFUSAL, database.now(), code="21610")
    refusal = refusal._replace(delivery_id=api.site.queue(tenant="globex"))
    with database.transaction():
        suppressions.add(suppressions.digest_of(PHONE), refusal)
    assert as_person(api).read("/v1/me/preferences")["blocked"] == {"text": "refusal"}
    [notice] = api.acme.submit(type="sms", to=[{"person": "ana"}])["notices"]
    assert notice["channels"]["text"]["explanation"].startswith("The provider says that")


def test_a_change_that_an_erasure_overtakes_stores_nothing(api):
    body = b'{"categories": {"sms": {"text": false}}}'
    headers = (f"Content-Length: {len(body)}", "Expect: 100-continue")
    with connect(api.site) as connection:
        connection.sendall(head("PATCH /v1/me/preferences", as_person(api), *headers))
        assert b" 100 " in connection.recv(100)  # The token was good.
        api.acme.delete("/v1/people/ana").raise_for_status()
        connection.sendall(body)
        assert answer(connection)[0] == 401
    assert people.get("acme", "ana") is None


def test_only_allowed_origins_may_call_and_only_v1_me(embedded):
    embedded.configure(http={"allowed_origins": [APP]})
    with served(embedded) as api:
        me = as_person(api)

        def allowed(caller, method, path, origin=APP):
            headers = {"Origin": origin, "Access-Control-Request-Method": "GET"}
            response = caller.request(method, path, headers=headers)
            return response.status_code, response.headers.get("access-control-allow-origin")

        assert allowed(api.nobody, "OPTIONS", "/v1/me/inbox") == (204, APP)
        assert allowed(me, "GET", "/v1/me/inbox") == (200, APP)
        assert allowed(api.nobody, "GET", "/v1/me/stream") == (401, APP)
        assert allowed(me, "GET", "/v1/me/nothing") == (404, APP)
        assert allowed(me, "GET", "/v1/me/inbox?limit=0") == (422, APP)
        for other in ("null", f"{APP}.example.org", APP.replace("https", "http")):
            assert allowed(api.nobody, "OPTIONS", "/v1/me/inbox", other) == (403, None)
            assert allowed(me, "GET", "/v1/me/inbox", other) == (200, None)
        assert allowed(api.nobody, "OPTIONS", "/v1/people/ana/inbox")[1] is None
        assert allowed(api.acme, "GET", "/v1/people/ana/inbox") == (200, None)
        embedded.sql("ALTER TABLE words RENAME TO lost")
        status, origin = allowed(me, "GET", "/v1/me/inbox")
        assert (status >= 500, origin) == (True, APP)


@given(st.sampled_from(["http", "HTTPS"]), st.sampled_from([80, 443]) | st.integers(1, 65535))
def test_an_origin_is_kept_as_a_browser_sends_it(scheme, port):
    settings = HttpSettings(allowed_origins=[f"{scheme}://App.example.com:{port}/"])
    shown = "" if (scheme, port) in (("http", 80), ("HTTPS", 443)) else f":{port}"
    assert settings.allowed_origins == [f"{scheme.lower()}://app.example.com{shown}"]


@pytest.mark.parametrize(
    "bad", ["*", "null", "example.com", "https://*.example.com", f"{APP}/app", f"{APP}:70000"]
)
def test_what_is_no_origin_is_refused(bad):
    with pytest.raises(ValueError, match="must be an origin"):
        HttpSettings(allowed_origins=[bad])


def test_real_answers_fit_the_document(api):
    document = api.nobody.read("/openapi.json")

    def check(value, schema):
        Draft202012Validator(schema | {"components": document["components"]}).validate(value)
        described = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
        assert set(value) <= set(described["properties"])

    id, me = api.acme.tell()["id"], as_person(api)
    with streaming(api.site, me) as stream:
        assert stream.response.getheader("content-type").startswith("text/event-stream")
        check(stream.until(1, "hello"), {"$ref": "#/components/schemas/InboxSummary"})
    revoked = Caller(api.site, keys.revoke(keys.create("acme")[1]).id)
    statuses = []
    for path, methods in document["paths"].items():
        if not any(part in path for part in ("/inbox", "/tokens", "/preferences")) or ".js" in path:
            continue
        for method, operation in methods.items():
            body = {"categories": {"sms": {"text": False}}} if method == "patch" else None
            for caller in (me if "/me/" in path else api.acme, revoked):
                response = caller.request(method, path.format(id=id, person="ana"), json=body)
                content = operation["responses"][str(response.status_code)]["content"]
                check(response.json(), content[response.headers["content-type"]]["schema"])
                statuses.append(response.status_code)
    assert sorted(statuses) == [200] * 12 + [201] + [401] * 13


def test_the_script_needs_no_key_and_can_be_cached(api):
    script = api.nobody.get("/inbox.js")
    assert script.headers["content-type"].startswith("text/javascript")
    again = api.nobody.get("/inbox.js", headers={"If-None-Match": script.headers["etag"]})
    assert (again.status_code, again.content) == (304, b"")
