"""Serves the script of the `<handbell-inbox>` element."""

import hashlib
from importlib.resources import files

from fastapi import APIRouter, Request, Response

routes = APIRouter(tags=["inbox"])

_SCRIPT = (files(__package__) / "inbox.js").read_bytes()
_HEADERS = {
    "ETag": f'"{hashlib.sha256(_SCRIPT).hexdigest()[:16]}"',
    "Cache-Control": "public, max-age=3600",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "cross-origin",
}


@routes.get(
    "/inbox.js",
    response_class=Response,
    responses={
        200: {"content": {"text/javascript": {"schema": {"type": "string"}}}},
        304: {"description": "The caller's copy is current."},
    },
)
async def inbox_script(request: Request) -> Response:
    """Defines the `<handbell-inbox>` element."""
    if _HEADERS["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=_HEADERS)
    return Response(_SCRIPT, headers=_HEADERS, media_type="text/javascript")
