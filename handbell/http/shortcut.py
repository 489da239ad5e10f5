"""Spares a route FastAPI's solving of dependencies, which costs more than storing a request."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute

from handbell.http.inputs import authenticate


class ShortcutRoute(APIRoute):
    """For an endpoint that takes the call, its `Caller` and optional parameters, and reads a body.

    With no query, it has nothing else to solve, and `refuse_unread_input` has nothing to refuse.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        usual = super().get_route_handler()

        async def handle(call: Request) -> Response:
            if call.scope["query_string"]:
                return await usual(call)
            response: Response = await self.endpoint(call, await authenticate(call))
            return response

        return handle
