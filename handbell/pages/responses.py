"""Every answer that the pages give, each with the headers that confine it."""

import re
from collections.abc import Sequence
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from handbell.http.templating import templates_of
from handbell.pages import wording

routes = APIRouter()

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; "
    "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    # With no-referrer, browsers would blank the Origin of our own forms too.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# `sandbox` stops scripts, forms and refreshes, also where the address is opened outside its frame.
_MAIL_HEADERS = {
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; "
    "img-src data:; form-action 'none'; base-uri 'none'; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
# No policy stops `<link rel=preconnect>`, which would tell its host that someone is looking.
# A frame could hold one in its `srcdoc`. Under another name these elements do nothing.
_CONNECTING_TAG = re.compile(r"(</?)(?=(?:link|i?frame)[\s/>])", re.IGNORECASE)
_DEAD_LINKS = "<style>a, area { pointer-events: none !important }</style>"


def link(path: str, /, **query: str | Sequence[str] | None) -> str:
    given = urlencode({name: value for name, value in query.items() if value}, doseq=True)
    return f"{path}?{given}" if given else path


_templates = templates_of(__package__)
_templates.globals["link"] = link
_templates.filters.update(wording.FILTERS)


def page(request: Request, template: str, status: int = 200, /, **context: Any) -> Response:
    html = _templates.get_template(f"{template}.html").render(
        viewer=getattr(request.state, "viewer", None),
        path=request.scope["path"],
        done=wording.DONE.get(request.query_params.get("done", "")),
        **context,
    )
    return HTMLResponse(html, status, _HEADERS)


def framed_mail(html: str) -> Response:
    """A mail's HTML, which is not ours to trust."""
    return HTMLResponse(_CONNECTING_TAG.sub(r"\1no-", html) + _DEAD_LINKS, 200, _MAIL_HEADERS)


def redirect(to: str) -> Response:
    return RedirectResponse(to, 303, _HEADERS)


@routes.get("/style.css")
def stylesheet() -> Response:
    return _static("style.css", "text/css")


@routes.get("/icon.svg")
def icon() -> Response:
    return _static("icon.svg", "image/svg+xml")


def _static(name: str, media_type: str) -> Response:
    content = (files(__package__) / "static" / name).read_bytes()
    return Response(content, 200, _HEADERS | {"Cache-Control": "max-age=600"}, media_type)
