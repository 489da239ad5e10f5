"""People's records, over HTTP and from the command line."""

from urllib.parse import quote

import pytest
from email_validator import EmailNotValidError, validate_email
from hypothesis import given
from hypothesis import strategies as st

from channels.mail.addresses import parse_address
from storage import people

from ..api.support import problem, served

ANA = "/v1/people/ana"
WHOLE = {
    "name": "Ana",
    "email": "ana@example.com",
    "phone": "+12025550143",
    "slack_user": "U0ANA",
    "locale": "pt-BR",
    "timezone": "Europe/Paris",
    "quiet_hours": ["21:00", "08:00"],
    "muted": {"sms": ["text"], "*": ["email"]},
}
BLANK = {"id": "ana", **dict.fromkeys(WHOLE), "muted": {}}


@pytest.fixture
def api(embedded):
    with served(embedded) as api:
        yield api


def test_put_replaces_and_patch_merges_within_one_tenant(store):
    with served(store) as api:
        stored = api.acme.put(ANA, json=WHOLE).json()
        assert stored == {"id": "ana", **WHOLE} == api.acme.read(ANA)
        problem(api.globex.get(ANA), 404)

        change = {"name": None, "quiet_hours": [], "muted": {"sms": None, "chat": ["slack"]}}
        merged = api.operator.patch(ANA, params={"tenant": "acme"}, json=change).json()
        assert merged == stored | change | {"muted": {"*": ["email"], "chat": ["slack"]}}

        before = people.get("acme", "ana")
        assert before.muted["*"]["email"].by == "application"
        assert before.muted["chat"]["slack"].by == "operator"
        assert api.acme.put(ANA, json=merged).json() == merged
        assert people.get("acme", "ana") == before

        assert api.acme.patch(ANA, json={"muted": None}).json() == merged | {"muted": {}}
        api.acme.put(ANA, json=WHOLE)
        assert api.acme.put(ANA, json={}).json() == BLANK


def test_a_bad_field_is_named_and_nothing_changes(api):
    stored = api.acme.put(ANA, json=WHOLE).json()
    for fault, cause in [
        ({"email": "ana@localhost"}, "email: must be well formed"),
        ({"email": "Ana <ana@example.com>"}, "email: must be the address alone"),
        ({"phone": "2025550143"}, "phone: "),
        ({"phone": "+1 800 FLOWERS"}, "phone: is not a number"),
        ({"slack_user": "@ana"}, "slack_user: must be a member ID"),
        ({"locale": "english"}, "locale: unknown locale"),
        ({"timezone": "Paris"}, "timezone: unknown time zone"),
        ({"timezone": None, "quiet_hours": ["21:00", "08:00"]}, "quiet_hours: needs a timezone"),
        ({"quiet_hours": ["21:00"]}, "quiet_hours: must be a start and an end"),
        ({"quiet_hours": "21:00-08:00"}, "quiet_hours: must be a start and an end, such as ["),
        ({"muted": {"sms": ["console"]}}, "muted.sms: console cannot be muted"),
        ({"muted": {"*": ["hq"]}}, "muted.*: hq reaches no person"),
        ({"muted": {"sms": ["fax"]}}, "muted.sms[0]: unknown channel"),
        ({"muted": {"chats": ["slack"]}}, "muted: no type has the category 'chats'; did you"),
        ({"id": "bob"}, "id: differs"),
        ({"emial": "a@example.com"}, "unknown field 'emial'"),
    ]:
        for call in (api.acme.put, api.acme.patch):
            assert problem(call(ANA, json={"name": "Other", **fault}), 422).startswith(cause)
    assert api.acme.read(ANA) == stored


def test_a_record_follows_the_config_and_outlives_changes_to_it(embedded):
    embedded.configure(
        people={"timezone": "UTC"}, channels={"text": {"region": "DE", "countries": ["DE"]}}
    )
    with served(embedded) as api:
        record = {"phone": "030 123456", "quiet_hours": ["22:00", "7:00"], "muted": WHOLE["muted"]}
        assert api.acme.put(ANA, json=record).json()["phone"] == "+4930123456"
        assert "lost the +" in problem(api.acme.patch(ANA, json={"phone": "12025550143"}), 422)
        stored = api.acme.patch(ANA, json={"phone": "+19005550143"}).json()
    embedded.configure(people=None, channels={"text": None}, types={"sms": None})
    with served(embedded) as api:
        assert api.acme.put(ANA, json=stored).json() == stored


def test_an_id_may_hold_any_character(api):
    for id in ("a/b", "zoë ?#%", "line\nbreak"):
        path = f"/v1/people/{quote(id, safe='')}"
        assert api.acme.patch(path, json={"name": id}).status_code == 200
        assert api.acme.read(path) == BLANK | {"id": id, "name": id}
    assert "inbox" in problem(api.acme.put(f"{ANA}/inbox", json={}), 422)


def test_a_slip_in_the_path_shows_as_the_id_that_was_looked_for(api):
    assert "'ana/inbx'" in problem(api.acme.get("/v1/people/ana/inbx"), 404)


def test_the_commands_change_only_what_they_are_given(embedded):
    night = ["--timezone", "asia/tokyo", "--quiet-hours", "21:00-08:00"]
    embedded.cli("person", "set", "ana", "--name", "Ana", *night, "--mute", "*=email,text")
    change = ["--name", "", "--mute", "*=slack", "--unmute", "*=email"]
    assert embedded.json("person", "set", "ana", *change) == [
        BLANK
        | {"timezone": "Asia/Tokyo", "quiet_hours": ["21:00", "08:00"]}
        | {"muted": {"*": ["text", "slack"]}}
    ]
    assert "*=text, by the operator at" in embedded.cli("person", "show", "ana").stdout


def test_the_command_says_when_a_mute_or_an_unmute_has_no_effect(embedded):
    embedded.configure(types={"receipt": {"channels": ["text"], "body": "Paid", "required": True}})
    ana = ("person", "set", "ana")
    both = embedded.cli(*ana, "--mute", "sms=text", "--unmute", "sms=text", exit=2)
    assert "sms=text is under both" in both.stderr
    assert people.get("default", "ana") is None
    done = embedded.cli(*ana, "--mute=*=text", "--mute=receipt=text", "--unmute=sms=text,email")
    assert done.stderr.splitlines() == [
        "handbell: every type in 'receipt' is required, so it is still sent",
        "handbell: text is still muted for 'sms', because it is muted under '*'",
    ]


@given(
    st.text("aZ9.+'\"\\ (<,é_\n", max_size=5) | st.integers(225, 245).map("a".__mul__),
    st.sampled_from(["example.com", "Bücher.example.de", "例え.jp", "a..b", "x", "[1.2.3.4]", ""]),
)
def test_checking_the_domain_apart_gives_the_librarys_verdict(local_part, domain):
    address = f"{local_part}@{domain}".strip()
    try:
        checked = validate_email(address, allow_smtputf8=False, check_deliverability=False)
    except EmailNotValidError:
        with pytest.raises(ValueError):
            parse_address(address)
    else:
        assert parse_address(address) == checked.ascii_email
