"""Lets pages at `[http] allowed_origins` call `/v1/me`, and nothing else (CORS).

It wraps the whole application, so that even the answer to a crash can be read by the page.
"""

import asyncio
from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from handbell.http.pacing import PAGES_ANSWERS_A_SECOND, Turns, weight_of
from handbell.http.problems import problem

_PERMISSION = {
    "Access-Control-Allow-Methods": "GET, POST, PATCH",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, Last-Event-ID",
    "Access-Control-Max-Age": "7200",
}


class AllowOrigins:
    def __init__(self, app: ASGIApp, origins: Collection[str]) -> None:
        self._app = app
        self._origins = set(origins)
        self._turns = Turns(PAGES_ANSWERS_A_SECOND)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith("/v1/me/"):
            await self._app(scope, receive, send)
            return
        given = Headers(scope=scope)
        is_allowed = given.get("origin") in self._origins

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Vary"] = "Origin"
                headers["Cache-Control"] = "no-store"
                if is_allowed:
                    headers["Access-Control-Allow-Origin"] = given["origin"]
                    headers["Access-Control-Expose-Headers"] = "Retry-After"
            await send(message)

        answer = self._app
        if scope["method"] == "OPTIONS" and "access-control-request-method" in given:
            await asyncio.sleep(self._turns.take(weight_of(scope)))
            if is_allowed:
                answer = Response(status_code=204, headers=_PERMISSION)
            else:
                answer = problem(403, "the page's origin is not in [http] allowed_origins")
        await answer(scope, receive, send_with_headers)
