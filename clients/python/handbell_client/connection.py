"""Makes one call, and repeats it for as long as that is safe and may help."""

import random
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import httpx

from handbell_client.encoding import as_json
from handbell_client.errors import HandbellError, Unreachable

_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 2.0
_PASSING_STATUSES = {408, 429, 502, 503, 504}
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_ANSWER_LOST = (httpx.TimeoutException, httpx.NetworkError, httpx.RemoteProtocolError)


class Connection:
    def __init__(self, http: httpx.Client, retry_seconds: float) -> None:
        self._http = http
        self._retry_seconds = retry_seconds

    def call(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        body: object = None,
        is_repeatable: bool = True,
    ) -> Any:
        # Built once, so that every attempt sends the very same bytes.
        request = self._http.build_request(
            method,
            path,
            params={name: value for name, value in (query or {}).items() if value is not None},
            content=None if body is None else as_json(body),
            headers=None if body is None else {"Content-Type": "application/json"},
        )
        deadline = time.monotonic() + self._retry_seconds
        pause = _FIRST_PAUSE_SECONDS
        while True:
            try:
                return self._attempt(request)
            except HandbellError as error:
                wait = max(error.retry_after or 0, random.uniform(pause / 2, pause))
                if not _may_repeat(error, is_repeatable) or time.monotonic() + wait > deadline:
                    raise
            time.sleep(wait)
            pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)

    def _attempt(self, request: httpx.Request) -> Any:
        try:
            response = self._http.send(request)
        except httpx.RequestError as error:
            raise Unreachable(f"Handbell did not answer: {error!r}", code="unreachable") from error
        answer = None
        with suppress(ValueError):
            answer = response.json()
        if response.is_success and isinstance(answer, dict):
            return answer
        raise _error_from(response, answer)


def _may_repeat(error: HandbellError, is_repeatable: bool) -> bool:
    if isinstance(error.__cause__, _NEVER_SENT):
        return True
    may_pass = isinstance(error.__cause__, _ANSWER_LOST) or error.status in _PASSING_STATUSES
    return is_repeatable and may_pass


def _error_from(response: httpx.Response, answer: object) -> HandbellError:
    status = response.status_code
    if isinstance(answer, dict) and {"detail", "code"} <= answer.keys():
        error = HandbellError(answer["detail"], status, answer["code"], answer.get("field"))
    else:
        message = f"the answer, with status {status}, is not Handbell's; check the URL and proxies"
        error = HandbellError(message, status, "unexpected_answer")
    error.retry_after = _seconds_in(response.headers.get("Retry-After", ""))
    return error


def _seconds_in(retry_after: str) -> float | None:
    """The header holds either a number of seconds or a date."""
    if retry_after.isdecimal():
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        if moment := parsedate_tz(retry_after):
            return max(0, mktime_tz(moment) - time.time())
    return None
