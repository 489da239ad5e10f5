"""The client against a real server."""

import pickle
import re
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from itertools import islice

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from handbell_client import Handbell, HandbellError
from storage.access import keys

from ..api.support import Caller
from .support import CLIENT, client_of, tell

ALERT = {"to": [{"room": "ops"}], "data": {"text": "hello"}}


def test_a_request_gets_a_key_of_its_own_unless_it_is_given_one(client):
    first, second = client.send("alert", **ALERT), client.send("alert", key=None, **ALERT)
    assert first["key"] and second["key"] and first["id"] != second["id"]
    assert client.send("alert", key=first["key"], **ALERT)["id"] == first["id"]


def test_a_time_keeps_its_meaning_and_one_with_no_zone_is_refused(client):
    moment = datetime(2099, 1, 4, 10, tzinfo=timezone(timedelta(hours=1)))
    [notice] = client.send("alert", send_at=moment, **ALERT)["notices"]
    assert notice["deliveries"][0]["due_at"] == "2099-01-04T09:00:00.000000Z"
    with pytest.raises(ValueError, match="needs a time zone"):
        client.send("alert", send_at=moment.replace(tzinfo=None), **ALERT)
    assert len(list(client.deliveries())) == 1


@pytest.mark.parametrize(
    ("value", "body"), [(date(2027, 3, 1), "2027-03-01"), (Decimal("0.10"), "0.10"), ("✗", "✗")]
)
def test_a_preview_shows_pythons_values_as_text(client, value, body):
    preview = client.preview("alert", to=ALERT["to"], data={"text": value})
    assert preview["notices"][0]["deliveries"][0]["body"] == body


def test_an_error_has_the_status_the_code_the_field_and_the_key(client):
    client.send("alert", key="k", **ALERT)
    with pytest.raises(HandbellError, match="other content") as raised:
        client.send("alert", key="k", to=[{"room": "dev"}], data={"text": "other"})
    error = pickle.loads(pickle.dumps(raised.value))  # As a task queue would.
    assert (error.status, error.code, error.field, error.key) == (409, "key_conflict", "key", "k")
    with pytest.raises(HandbellError) as raised:
        client.person("nobody")
    assert (raised.value.status, raised.value.code, raised.value.field) == (404, "not_found", None)


def test_any_id_names_its_own_person_inbox_and_batch(client):
    @settings(max_examples=15, suppress_health_check=list(HealthCheck))
    @given(st.text("a./%?#+&\\{}é", min_size=1, max_size=6))
    @example(".")
    @example("..")
    @example("a/../b")
    @example("%2F")
    def check(id):
        assert client.update_person(id, name="N")["id"] == client.person(id)["id"] == id
        notice = tell(client, person=id, batch=id, key=id)
        assert [item["id"] for item in client.inbox(id)] == [notice]
        assert {one["notice"] for one in client.deliveries(person=id)} == {notice}
        assert client.batch(id)["name"] == id

    check()


def test_what_would_reach_something_else_is_refused(client):
    for call in (
        lambda: client.erase_person(""),
        lambda: client.person("ana/inbox"),
        lambda: client.deliveries(person=[]),
        lambda: client.deliveries(person=None),
        lambda: Handbell("http://127.0.0.1", None),
        lambda: Handbell("localhost:8025", "key"),
        lambda: Handbell("http://127.0.0.1", "two\nlines"),
    ):
        with pytest.raises(ValueError, match=r"must|cannot"):
            call()


@pytest.mark.parametrize("id", [17, None])
def test_an_id_that_is_not_text_is_named(client, id):
    for call in (client.token, client.inbox, client.person, client.erase_person):
        with pytest.raises(TypeError, match=f"must be a str, not {type(id).__name__}"):
            call(id)


def test_lists_are_paged_to_their_end_with_their_filters(client):
    ids = [tell(client) for _ in range(5)][::-1]
    tell(client, person="ben")
    assert [item["id"] for item in client.inbox("ana", page_size=2)] == ids
    found = client.deliveries(person="ana", channel=["console", "hq"], page_size=2)
    assert sorted(one["notice"] for one in found) == sorted(ids)


def test_an_inbox_is_read_unread_and_archived(client):
    first, second, third = (tell(client) for _ in range(3))
    assert client.mark_all_read("ana", through=second) == {"marked": 2, "unread": 1}
    assert [item["id"] for item in client.inbox("ana", unread=True)] == [third]
    assert client.mark_unread("ana", first)["read_at"] is None
    assert client.unread_count("ana") == 2
    assert client.mark_read("ana", first)["read_at"]
    assert client.archive("ana", third)["archived_at"]
    assert client.unread_count("ana") == 0


def test_a_token_opens_the_persons_inbox_for_as_long_as_was_asked(client, embedded):
    notice = tell(client)
    token = client.token("ana", ttl_seconds=120)
    left = datetime.fromisoformat(token["expires_at"]) - datetime.now(UTC)
    assert 60 < left.total_seconds() <= 121
    with Caller(embedded, token["token"]) as browser:
        assert browser.read("/v1/me/inbox")["items"][0]["id"] == notice


def test_a_person_is_changed_replaced_and_erased(client):
    client.update_person("ana", name="Ana", locale="fr")
    changed = client.update_person("ana", locale=None)
    assert (changed["name"], changed["locale"]) == ("Ana", None)
    assert client.replace_person("ana")["name"] is None
    assert client.erase_person("ana") == {"had_record": True, "notices": 0}


def test_a_withdrawal_gives_the_same_answer_when_it_is_repeated(client):
    result = client.send("alert", batch="b", **ALERT)
    first = client.withdraw(result["id"])
    assert first["cancelled"] and client.withdraw(result["id"]) == first
    assert client.withdraw_batch("b")["withdrawn"] and client.withdraw_batch("b")["withdrawn"]


def test_an_operators_client_keeps_to_its_tenant(client, operator, embedded):
    embedded.submit(tenant="globex")
    assert operator.send("alert", **ALERT)["tenant"] == "acme"
    assert [one["tenant"] for one in operator.deliveries()] == ["acme"]
    with embedded.worker():
        embedded.wait_until_settled()
    assert operator.usage()["hq"]["messages"] == 1
    assert operator.usage("2020-01") == {}
    assert [event["tenant"] for event in operator.events()["items"]] == ["acme"]


def test_a_reader_that_restarts_from_its_stored_cursor_gets_each_event_once(client):
    def notices_in(pages):
        return [event["data"]["notice"] for page in pages for event in page["items"]]

    ids = [tell(client, channels=["console"]) for _ in range(5)]
    before = list(islice(client.follow(page_size=2), 2))
    restarted = client.follow(before[-1]["next_cursor"], page_size=2, poll_seconds=0.01)
    caught_up = next(restarted)
    ids.append(tell(client, channels=["console"]))
    assert notices_in([*before, caught_up, next(restarted)]) == ids


def test_a_cursor_that_the_server_no_longer_has_raises(client):
    with pytest.raises(HandbellError) as raised:
        next(client.follow("00000000-99"))
    assert (raised.value.status, raised.value.code) == (410, "cursor_expired")


def test_a_key_read_from_a_file_may_end_in_a_line_break(client, embedded):
    with client_of(f"{embedded.http_url}/", keys.create("acme")[1] + "\n") as other:
        assert other.unread_count("ana") == 0


def test_the_manual_names_every_method_and_its_first_examples_run(client, embedded):
    manual = (CLIENT / "README.md").read_text()
    assert [name for name in vars(Handbell) if name[0] != "_" and f"`{name}(" not in manual] == []
    code = "\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[:2])
    code = code.replace("http://127.0.0.1:8025", embedded.http_url)
    environment = {"HANDBELL_KEY": keys.create("acme")[1], "PYTHONPATH": str(CLIENT)}
    output = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert output == "export failed\n422 invalid to\n"
