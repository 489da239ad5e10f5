"""Posts to a webhook's endpoint, signed as Standard Webhooks says."""

import hmac
import time
from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from channels.adapter import CallFailed, NothingWritten
from channels.proxy import proxy_for
from channels.transport import Transport
from notices.errors import SetupError
from notices.secret import Secret
from notices.webhook import WebhookSettings

_PREFIX = "whsec_"
_LEAST_KEY_BYTES = 24
_OVERLOADED_OR_AWAY = (429, 502, 503, 504)


class Failure(NamedTuple):
    code: str
    blames_endpoint: bool = False  # Otherwise this one event may be the cause.
    retry_after: float | None = None


class Endpoint:
    """Raises SetupError unless its secret and the proxy's setting can be used."""

    def __init__(
        self, name: str, settings: WebhookSettings, environment: Mapping[str, str]
    ) -> None:
        self._key = _key(Secret(f"webhooks.{name}.secret_env", settings.secret_env, environment))
        proxy_for(settings.origin, environment)
        self._transport = Transport(settings.origin)
        parts = urlsplit(settings.url)
        self._path = parts.path.removeprefix("/") + (f"?{parts.query}" if parts.query else "")

    def post(self, id: str, body: bytes, timeout: float) -> Failure | None:
        now = int(time.time())
        signature = hmac.digest(self._key, f"{id}.{now}.".encode() + body, "sha256")
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "Handbell",
            "webhook-id": id,
            "webhook-timestamp": str(now),
            "webhook-signature": f"v1,{b64encode(signature).decode()}",
        }
        deadline = time.monotonic() + timeout
        try:
            answer = self._transport.request("POST", self._path, headers, body, deadline)
        except CallFailed as error:
            return Failure(error.outcome.code or "failed", isinstance(error, NothingWritten))
        if 200 <= answer.status < 300:
            return None
        blames_endpoint = answer.status in _OVERLOADED_OR_AWAY
        return Failure(f"http_{answer.status}", blames_endpoint, answer.retry_after())


def _key(secret: Secret) -> bytes:
    text, key = secret.read(), b""
    if text.startswith(_PREFIX):
        encoded = text.removeprefix(_PREFIX).rstrip("=")
        with suppress(ValueError):
            key = b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    if len(key) < _LEAST_KEY_BYTES:
        raise SetupError(
            f"{secret.setting}: {secret.source} must hold {_PREFIX} and then at least "
            f"{_LEAST_KEY_BYTES} bytes in base64; make one with "
            f'`echo "{_PREFIX}$(openssl rand -base64 32)"`'
        )
    return key
