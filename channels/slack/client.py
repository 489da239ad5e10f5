"""slack_sdk's client on our transport, with every failure sorted into an outcome."""

import copy
import json
import logging
from collections.abc import Callable
from typing import Any
from urllib.request import Request

from slack_sdk import WebClient

from channels.adapter import CallFailed
from channels.slack.codes import KIND_OF, RATE_LIMITED
from channels.transport import Response, Transport
from notices.errors import SetupError
from notices.outcome import Kind, Outcome

# The SDK logs message text and the provider's prose.
_SILENT = logging.Logger("slack_sdk", logging.CRITICAL + 1)


class SlackClient(WebClient):
    def __init__(self, base_url: str) -> None:
        # Were the SDK to rename it, posts would leave by its own transport and seem to fail.
        if not hasattr(WebClient, "_perform_urllib_http_request_internal"):
            raise SetupError("this version of slack-sdk is not supported; install an earlier one")
        # By default the SDK posts again after a dropped connection.
        super().__init__(base_url=base_url, retry_handlers=[], logger=_SILENT)
        self._transport = Transport(base_url)
        self._deadline = 0.0
        self._response: Response | None = None

    def call(
        self, token: Callable[[], str], method: str, deadline: float, **request: Any
    ) -> tuple[dict[str, Any], Response]:
        """Returns an answer that says `ok`, or raises `CallFailed`."""
        client = copy.copy(self)  # Threads share the connections, and nothing else.
        client.token, client._deadline = _read(token), deadline
        try:
            data: Any = client.api_call(method, **request).data
        except CallFailed:
            raise
        except Exception as error:  # The SDK raises all sorts on an odd answer.
            data = getattr(getattr(error, "response", None), "data", None)
            if client._response is None:
                raise
        assert client._response is not None
        return _if_ok(client._response, data), client._response

    def post_message(
        self, token: Callable[[], str], post: dict[str, Any], deadline: float
    ) -> dict[str, Any]:
        """As `call`, but straight on the transport: the SDK's layers cost a tenth of a delivery."""
        headers = {
            **self.headers,
            "Authorization": f"Bearer {_read(token)}",
            "Content-Type": "application/json;charset=utf-8",
        }
        body = json.dumps(post).encode()
        response = self._transport.request("POST", "chat.postMessage", headers, body, deadline)
        try:
            data = json.loads(response.body.decode(errors="replace"))
        except (ValueError, RecursionError):
            data = None
        return _if_ok(response, data)

    def _perform_urllib_http_request_internal(self, url: str, req: Request) -> dict[str, Any]:
        body = req.data if isinstance(req.data, bytes) else b""
        method = url.rpartition("/")[2]
        response = self._transport.request("POST", method, req.headers, body, self._deadline)
        self._response = response
        text = response.body.decode(errors="replace")
        return {"status": response.status, "headers": response.headers, "body": text}


def _read(token: Callable[[], str]) -> str:
    try:
        return token()
    except SetupError:
        raise CallFailed(Outcome(Kind.BLOCKED, "unreadable_token")) from None


def _if_ok(response: Response, data: Any) -> dict[str, Any]:
    if response.status == 200 and isinstance(data, dict) and data.get("ok") is True:
        return data
    raise CallFailed(_outcome(response, data))


def _outcome(response: Response, data: Any) -> Outcome:
    refused = isinstance(data, dict) and data.get("ok") is False
    code = str(data.get("error")) if refused else ""
    if response.status >= 500:
        return Outcome(Kind.UNKNOWN, f"http_{response.status}")
    if response.status == 429 or code in RATE_LIMITED:
        return Outcome(Kind.RETRY, "ratelimited", rate_limited=True, delay=response.retry_after())
    if code in KIND_OF:
        return Outcome(KIND_OF[code], code)
    if response.status != 200:
        return Outcome(Kind.UNKNOWN, f"http_{response.status}")
    return Outcome(Kind.UNKNOWN, "unrecognised_answer")
