"""The client's check of signatures, held to the `standardwebhooks` package."""

import base64
import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from standardwebhooks import Webhook

from handbell_client import InvalidWebhook, verify_webhook

BODY = b'{"id": "evt_1"}'


def secret_of(key):
    return "whsec_" + base64.b64encode(key).decode()


SECRET, OTHER = secret_of(b"s" * 32), secret_of(b"o" * 32)


def signed(body=BODY, secrets=(SECRET,), age=0):
    moment = datetime.now(UTC) - timedelta(seconds=age)
    return {
        "Webhook-Id": "evt_1",
        "Webhook-Timestamp": str(int(moment.timestamp())),
        "Webhook-Signature": " ".join(Webhook(s).sign("evt_1", moment, body) for s in secrets),
    }


@settings(max_examples=40)
@given(st.binary(min_size=24, max_size=64), st.dictionaries(st.text(), st.text(), max_size=3))
def test_what_the_package_signs_is_accepted_until_a_byte_is_added(key, event):
    body, secret = json.dumps(event, ensure_ascii=False).encode(), secret_of(key)
    headers = signed(body, [secret])
    assert verify_webhook(body, headers, secret) == event
    assert verify_webhook(body, headers, secret.rstrip("=")) == event
    with pytest.raises(InvalidWebhook, match="no signature"):
        verify_webhook(body + b" ", headers, secret)


@given(st.sampled_from(list(signed())), st.none() | st.text() | st.integers(0).map(str))
def test_any_other_header_is_refused_with_the_one_error(name, value):
    headers = signed()
    del headers[name]
    with pytest.raises(InvalidWebhook):
        verify_webhook(BODY, headers if value is None else headers | {name: value}, SECRET)


def test_one_match_among_several_signatures_or_secrets_is_enough():
    assert verify_webhook(BODY, signed(secrets=[OTHER, SECRET]), SECRET)
    assert verify_webhook(BODY, signed(), OTHER, SECRET)
    with pytest.raises(InvalidWebhook, match="no signature"):
        verify_webhook(BODY, signed(), OTHER)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_timestamp_must_be_within_five_minutes(sign):
    assert verify_webhook(BODY, signed(age=sign * 270), SECRET)
    with pytest.raises(InvalidWebhook, match="clock"):
        verify_webhook(BODY, signed(age=sign * 330), SECRET)
    assert verify_webhook(BODY, signed(age=sign * 330), SECRET, tolerance_seconds=600)


@pytest.mark.parametrize("secret", ["", "whsec_", "whsec_c2hvcnQ=", "whsec_" + "!" * 40])
def test_a_secret_that_anyone_could_sign_with_is_the_receivers_error(secret):
    with pytest.raises(ValueError, match="24 bytes"):
        verify_webhook(BODY, signed(), secret)


@pytest.mark.parametrize("body", [BODY.decode(), json.loads(BODY)])
def test_a_body_that_was_decoded_or_parsed_is_the_receivers_error(body):
    with pytest.raises(TypeError, match="the bytes as they arrived"):
        verify_webhook(body, signed(), SECRET)
