"""What the feed tells, to whom, and for how long."""

import pytest

from handbell import actions
from handbell.standins import faults
from notices.status import Status
from storage import usage
from storage.deleting import erasure
from storage.feed import upkeep

from ..api.support import served
from ..timing.support import delivery_ids, person


@pytest.fixture
def api(store):
    with served(store) as api:
        yield api


def events(client, **query):
    return client.get("/v1/events", params=query).raise_for_status().json()


def told(client, *fields):
    return [(one["type"], *map(one["data"].get, fields)) for one in events(client)["items"]]


def test_each_outcome_is_told_with_ids_and_codes_alone(api):
    site = api.site
    site.twilio.receipts = ()
    site.twilio.fail(faults.RawAnswer(503), containing="doubtful")
    result = api.acme.submit("secret words", type="personal", to=[person()], key="k")
    [text], notice = delivery_ids(result), result["notices"][0]["id"]
    with site.worker():
        site.wait_for(text, "sent")
        [doubtful] = delivery_ids(api.acme.submit("doubtful", type="sms", to=[person()]))
        site.wait_for(doubtful, "ambiguous")
    actions.resolve(doubtful, Status.FAILED, "someone")
    for _ in range(2):
        api.acme.post(f"/v1/notices/{notice}/read").raise_for_status()

    assert told(api.acme, "channel") == [
        ("delivery.delivered", "console"),
        ("delivery.skipped", "email"),
        ("delivery.skipped", "slack"),
        ("delivery.sent", "text"),
        ("delivery.ambiguous", "text"),
        ("delivery.failed", "text"),
        ("notice.read", None),
    ]
    page = events(api.acme)
    assert page["items"][3]["data"] == {
        "delivery": text,
        "notice": notice,
        "request": result["id"],
        "key": "k",
        "channel": "text",
        "reason": None,
        "person": "u1",
        "type": "personal",
        "batch": None,
    }
    assert "secret" not in str(page) and "2000001" not in str(page)
    assert events(api.globex)["items"] == []
    assert events(api.operator)["items"] == events(api.operator, tenant="acme")["items"]
    assert api.globex.get("/v1/events?tenant=acme").status_code == 403


def test_preferences_suppressions_and_holds_are_told_to_those_whom_they_concern(api):
    site = api.site
    api.acme.put("/v1/people/ana", json={"name": "Ana"})
    for _ in range(2):
        api.acme.patch("/v1/people/ana", json={"muted": {"*": ["text"]}})
    assert told(api.acme, "person", "changed") == [("person.updated", "ana", ["muted"])]

    site.twilio.fail(faults.Refuse(21610))
    site.slack.fail(faults.Refuse("token_revoked"))
    with site.worker():
        site.wait_for(delivery_ids(api.acme.submit(type="sms", to=[person()]))[0], "failed")
        site.wait_for(site.queue(), "delivered")
    assert ("address.suppressed", "refusal") in told(api.acme, "reason")
    of_platform = [one for one in events(api.operator)["items"] if one["tenant"] is None]
    assert [(one["type"], one["data"]) for one in of_platform] == [
        ("connection.held", {"channel": "hq", "reason": "token_revoked"}),
        ("connection.freed", {"channel": "hq"}),
    ]


def test_pages_follow_one_another_and_the_cursor_is_never_null(api):
    start = events(api.acme)
    assert (start["items"], start["has_more"]) == ([], False)
    for client in (api.acme, api.globex, api.acme):
        client.tell()
    cursor, seen = start["next_cursor"], []
    while (page := events(api.acme, after=cursor, limit=3))["items"]:
        cursor, seen = page["next_cursor"], seen + page["items"]
        assert page["has_more"] == (len(seen) < 8)
    assert seen == events(api.acme)["items"]
    assert page["next_cursor"] == cursor
    assert api.acme.get("/v1/events?after=nonsense").status_code == 422


def test_a_cursor_is_gone_only_if_events_after_it_were_deleted(api):
    clients = (api.acme, api.globex, api.operator)
    before = [events(one)["next_cursor"] for one in clients]
    api.acme.tell()
    caught_up = events(api.acme)["next_cursor"]
    api.site.clock.advance(upkeep.KEPT_SECONDS - 60)
    assert api.site.sweep()["feed"] == 0
    api.site.clock.advance(60)
    assert api.site.sweep()["feed"] == 4

    answers = [one.get(f"/v1/events?after={c}") for one, c in zip(clients, before, strict=True)]
    assert [one.status_code for one in answers] == [410, 200, 410]
    api.acme.tell()
    for client in (api.acme, api.operator):
        assert len(events(client, after=caught_up)["items"]) == len(events(client)["items"]) == 4


def test_events_that_a_fast_clock_dated_do_not_keep_the_later_ones_for_ever(api):
    api.site.clock.set_fast_by(365 * 86400)
    api.acme.tell()
    api.site.clock.set_fast_by(0)
    api.acme.tell()
    assert api.site.sweep()["feed"] == 0
    api.site.clock.advance(upkeep.KEPT_SECONDS + 1)
    assert api.site.sweep()["feed"] == 8


def test_a_restore_ends_every_cursor(api):
    cursor = events(api.acme)["next_cursor"]
    api.site.cli("restored", "--lost-at", "2099-01-01T00:00:00Z", "--yes")
    answer = api.acme.get(f"/v1/events?after={cursor}")
    assert (answer.status_code, "restored" in answer.json()["detail"]) == (410, True)


def test_events_and_usage_outlast_retention_and_an_erasure_blanks_whom_they_name(api):
    site = api.site
    site.configure(delivery={"retention_days": 1})
    site.twilio.receipts = ()
    api.acme.submit("x" * 161, type="sms", to=[person(1), person(2)], key="k")
    with site.worker():
        site.wait_until_settled()
    month = usage.month_of(site.clock.now())
    site.sql("UPDATE deliveries SET revisit_at = NULL")
    site.clock.advance(2 * 86400)
    assert site.sweep()["retention"] == 1
    erasure.erase_person("acme", "u1")
    assert set(told(api.acme, "person", "key")) == {
        ("delivery.sent", None, None),
        ("delivery.sent", "u2", "k"),
    }
    assert usage.read(month, "acme") == [("acme", "text", 2, 4)]
