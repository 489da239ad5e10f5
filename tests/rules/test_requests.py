"""What a request may say, and how a bad one is refused."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notices.errors import Forbidden, Refusal, TooLarge
from notices.request import Recipient, Request, parse_request

from ..support.site import request

NINE = "2027-01-04T09:00:00Z"


def parsed(**fields):
    return parse_request(json.dumps(request(**fields)).encode())


def people(count):
    return [{"person": f"u{n}"} for n in range(count)]


def nested(levels):
    return {"a": nested(levels - 1)} if levels else "leaf"


@pytest.mark.parametrize(
    ("fields", "line"),
    [
        ({"type": None}, "type: is required"),
        ({"topci": "a"}, "unknown field 'topci'; did you mean 'topic'?"),
        ({"colour": None}, "unknown field 'colour'"),
        ({"to": []}, "to: needs at least one recipient"),
        ({"to": {"room": "ops"}}, "to: must be a list"),
        ({"to": ["ops"]}, 'to[0]: must be an object, such as {"room": "ops"}'),
        ({"to": [{}]}, "to[0]: must name either a person or a room"),
        ({"to": [{"room": "a", "person": "b"}]}, "to[0]: must name either"),
        ({"to": [{"room": "a", "phone": "+1"}]}, "to[0]: a room takes no phone"),
        ({"to": [{"room": "a"}, {"person": 17}]}, "to[1].person: must be a string"),
        ({"to": [{"persn": "a"}]}, "to[0]: unknown field 'persn'; did you mean 'person'?"),
        ({"to": people(1001)}, "to: is past the limit of 1,000 recipients"),
        ({"key": ""}, "key: must not be empty"),
        ({"key": "k" * 201}, "key: is past the limit of 200 characters"),
        ({"data": []}, "data: must be an object"),
        ({"data": {"a": ["x\0"]}}, "data.a[0]: holds a NUL character"),
        ({"data": {"a\0": 1}}, "data: holds a NUL character"),
        ({"tenant": "\ud83d"}, "tenant: holds a lone surrogate"),
        ({"data": {"a": float("nan")}}, "data.a: must be a finite number"),
        ({"data": nested(32)}, "data.a: is nested past the depth limit of 32 levels"),
        ({"send_at": "2027-01-04T09:00:00"}, "send_at: the time has no offset"),
        ({"send_at": 1798761600}, "send_at: must be a time such as"),
        ({"expires_at": "04/01/2027"}, "expires_at: must be a time such as"),
        ({"send_at": "9999-12-31T23:59:59-12:00"}, "send_at: the year must lie between"),
        ({"send_at": NINE, "expires_at": NINE}, "expires_at: must be later than send_at"),
    ],
)
def test_a_bad_field_is_refused_by_name_with_the_cause(fields, line):
    with pytest.raises(Refusal) as refusal:
        parsed(**fields)
    assert str(refusal.value).startswith(line)


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "not valid JSON"),
        (b'{"type": "a",\n "to" 1}', "at column 7 of its line 2"),
        (b"[]", "must be a JSON object"),
        (b'{"type": "caf\xe9"}', "not UTF-8"),
        (b'{"key": "a", "key": "b"}', "'key' appears twice"),
        (b"[" * 100_000, "depth limit"),
        (b"9" * 5000, "too many digits"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_one_json_object_is_refused(raw, cause):
    with pytest.raises(Refusal, match=cause):
        parse_request(raw)


def test_each_limit_can_be_reached():
    assert len(parsed(to=people(1000), data=nested(31), key="k" * 200).listed()) == 1000
    largest = json.dumps(request()).encode().ljust(1024 * 1024)
    assert parse_request(largest).type == "alert"
    with pytest.raises(TooLarge, match="1 MiB"):
        parse_request(largest + b" ")


anything = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=5) | st.just(NINE),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["room", "person", "phone", "a\nb"]), inner)
    ),
    max_leaves=4,
)


@given(st.sampled_from([*Request.model_fields, "a\nb"]), anything)
def test_any_value_in_any_field_is_taken_or_refused_in_one_line(field, value):
    with suppress(Refusal):
        assert parsed(**{field: value}).fingerprint()
        return
    with pytest.raises(Refusal) as refusal:
        parsed(**{field: value})
    assert str(refusal.value).isprintable()


def test_null_means_that_a_field_was_left_out():
    assert parsed(tenant=None, key=None, send_at=None) == parsed()
    assert parsed().tenant == "default"


def test_a_recipient_listed_twice_counts_once_with_every_address_given():
    to = [{"person": "a", "phone": "1"}, {"room": "a"}, {"person": "a", "slack_user": "U1"}]
    assert [one.recipient for one in parsed(to=to).listed()] == [
        Recipient("person", "a", "1", "U1"),
        Recipient("room", "a"),
    ]


def test_the_fingerprint_ignores_spelling():
    one = parsed(to=people(2), data={"a": 1, "b": 2}, send_at=NINE)
    other = parsed(to=people(2)[::-1] * 2, data={"b": 2, "a": 1}, send_at="2027-01-04 10:00+01:00")
    assert one.fingerprint() == other.fingerprint()


def test_the_fingerprint_sees_every_change_of_meaning():
    changes = [
        {},
        {"type": "other"},
        {"text": "other"},
        {"to": [{"person": "ops"}]},
        {"to": [{"person": "ops", "phone": "1"}]},
        {"topic": "other"},
        {"send_at": NINE},
        {"expires_at": NINE},
    ]
    assert len({parsed(**change).fingerprint() for change in changes}) == len(changes)


def test_a_caller_bound_to_a_tenant_cannot_name_another():
    assert parse_request(json.dumps(request()).encode(), "acme").tenant == "acme"
    with pytest.raises(Forbidden):
        parse_request(json.dumps(request(tenant="rival")).encode(), "acme")


def test_a_fingerprint_is_what_the_first_release_stored_wherever_the_key_came_from():
    fields = {
        "type": "t",
        "to": [{"room": "ops"}, {"person": "a", "phone": "+1"}],
        "data": {"x": [1, "é"]},
        "topic": "p",
        "send_at": "2027-01-04T09:00:00Z",
    }
    stored = "11fc6a509a51b6789b783972c55b881e0b1a70ffcc48e2939a0a391085b71e76"
    assert parse_request(json.dumps(fields | {"key": "k"}).encode()).fingerprint() == stored
    assert parse_request(json.dumps(fields).encode(), key="k").fingerprint() == stored


@pytest.mark.parametrize("filename", ["data: May.pdf", "Re: Invoice #12.pdf"])
def test_an_attachments_type_is_guessed_from_a_name_that_looks_like_a_url(filename):
    [file] = parsed(attachments=[{"filename": filename, "content_base64": "QQ=="}]).attachments
    assert file.attachment().content_type == "application/pdf"
