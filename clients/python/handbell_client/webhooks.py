"""Checks a webhook's signature, as the Standard Webhooks specification describes."""

import base64
import hmac
import json
import re
import time
from collections.abc import Iterable
from typing import Protocol

from handbell_client.errors import InvalidWebhook
from handbell_client.shapes import Event

_HEADERS = ("webhook-id", "webhook-timestamp", "webhook-signature")


class Headers(Protocol):
    """A dict, or any web framework's headers."""

    def items(self) -> Iterable[tuple[str, str]]: ...


def verify_webhook(
    body: bytes, headers: Headers, secret: str, *older_secrets: str, tolerance_seconds: float = 300
) -> Event:
    """Returns the event, or raises `InvalidWebhook`. `body` is the bytes as they arrived."""
    if not isinstance(body, bytes | bytearray):
        raise TypeError(f"body: must be the bytes as they arrived, not {type(body).__name__}")
    keys = [_key_in(one) for one in (secret, *older_secrets)]
    given = {name.lower(): value for name, value in headers.items()}
    for name in _HEADERS:
        if not given.get(name) or not given[name].isascii():
            raise InvalidWebhook(f"the header {name} is missing, or is not ASCII")
    id, timestamp, signatures = (given[name] for name in _HEADERS)

    if not re.fullmatch(r"[0-9]{1,15}", timestamp):
        raise InvalidWebhook("the timestamp is not a number of seconds")
    if abs(time.time() - int(timestamp)) > tolerance_seconds:
        raise InvalidWebhook("the timestamp is too far from this machine's clock")

    signed = f"{id}.{timestamp}.".encode() + body
    for key in keys:
        expected = "v1," + base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
        if any(hmac.compare_digest(expected, one) for one in signatures.split()):
            event: Event = json.loads(body)
            return event
    raise InvalidWebhook("no signature matches the secret")


def _key_in(secret: str) -> bytes:
    """A bad secret is the receiver's own fault, so it does not raise `InvalidWebhook`."""
    encoded = secret.strip().removeprefix("whsec_").rstrip("=")
    if not re.fullmatch(r"[A-Za-z0-9+/]{32,}", encoded) or len(encoded) % 4 == 1:
        raise ValueError("a webhook's secret is whsec_ and then at least 24 bytes in base64")
    return base64.b64decode(encoded + "==")
