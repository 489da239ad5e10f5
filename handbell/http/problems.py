"""Every error as `application/problem+json` (RFC 9457)."""

import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from notices.errors import Code, Conflict, Forbidden, Gone, NotFound, Refusal, TooLarge, Unavailable
from notices.validation import field_path

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"

STATUS_OF = {Forbidden: 403, NotFound: 404, Conflict: 409, Gone: 410, TooLarge: 413}
# For the errors that have only a status.
_CODE_OF = {
    400: Code.MALFORMED,
    401: Code.UNAUTHENTICATED,
    403: Code.FORBIDDEN,
    404: Code.NO_SUCH_ROUTE,
    405: Code.NO_SUCH_ROUTE,
    408: Code.TIMEOUT,
    413: Code.TOO_LARGE,
    414: Code.TOO_LARGE,
    429: Code.TOO_MANY,
    431: Code.TOO_LARGE,
    503: Code.UNAVAILABLE,
}
_CAUSES = {
    "extra_forbidden": "is not a parameter of this route",
    "string_too_short": "must not be empty",
    "string_pattern_mismatch": "is not well formed",
}
_CURSORS = ("after", "cursor")
_UNROUTED = {
    404: "there is no such route; /openapi.json lists them",
    405: "this route does not take that method; the Allow header lists those that it does",
}


def problem(
    status: int,
    detail: str,
    headers: Mapping[str, str] | None = None,
    code: Code | None = None,
    field: str | None = None,
) -> JSONResponse:
    content = {
        "title": HTTPStatus(status).phrase,
        "status": status,
        "detail": detail,
        "code": code or _CODE_OF.get(status, Code.INTERNAL),
    }
    if field:
        content["field"] = field
    return JSONResponse(content, status, headers, MEDIA_TYPE)


def answer_errors(app: FastAPI) -> None:
    @app.exception_handler(Refusal)
    async def refused(request: Request, error: Refusal) -> JSONResponse:
        return problem(STATUS_OF.get(type(error), 422), str(error), None, error.code, error.field)

    @app.exception_handler(RequestValidationError)
    async def bad_parameter(request: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        cause = _CAUSES.get(first["type"]) or first["msg"].replace("Input should", "must", 1)
        if first["type"] == "string_pattern_mismatch" and first["loc"][-1] in _CURSORS:
            cause = "must be the next_cursor of an earlier answer"
        return await refused(request, Refusal.at(field_path(first["loc"][1:]), cause))

    @app.exception_handler(HTTPException)
    async def turned_away(request: Request, error: HTTPException) -> JSONResponse:
        headers = dict(error.headers or {})
        # The router names the methods of only the first route that has the path.
        if "Allow" in headers and (methods := _documented_methods(app, request)):
            headers["Allow"] = ", ".join(methods).upper()
        return problem(error.status_code, _UNROUTED.get(error.status_code, error.detail), headers)

    @app.exception_handler(ClientDisconnect)
    async def cut_short(request: Request, error: ClientDisconnect) -> JSONResponse:
        return problem(400, "the body was cut short")

    @app.exception_handler(Unavailable)
    async def unavailable(request: Request, error: Unavailable) -> JSONResponse:
        log.warning("a call was answered 503", extra={"error": str(error)})
        return problem(503, str(error), {"Retry-After": "5"})

    @app.exception_handler(Exception)
    async def unexpected(request: Request, error: Exception) -> JSONResponse:
        # The server goes on to log it and hang up.
        return problem(500, "something unexpected happened", {"Connection": "close"})


def _documented_methods(app: FastAPI, request: Request) -> list[str]:
    route = request.scope.get("route")  # FastAPI's own, for the document, leaves none.
    return list(app.openapi()["paths"].get(route.path_format, ())) if route else []
