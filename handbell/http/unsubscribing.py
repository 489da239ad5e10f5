"""Serves a mail's unsubscribe link: to a browser, and to a mail provider's one-click POST."""

import logging
from urllib.parse import urlencode

from anyio import to_thread
from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.requests import ClientDisconnect

from actors.service import Service
from handbell.http.bodies import read_form
from handbell.http.inputs import TheService
from handbell.http.pacing import trust
from handbell.http.problems import STATUS_OF
from handbell.preferences import choices, page
from notices.errors import HandbellError, Refusal
from storage.access import links
from storage.access.links import Link

log = logging.getLogger(__name__)

routes = APIRouter()

# Room for 500 categories on three channels.
_MAX_FORM_BYTES = 256 * 1024
_MAX_FORM_FIELDS = 3001
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Robots-Tag": "noindex, nofollow",
}


@routes.api_route(
    links.PATH + "{token:path}", methods=["GET", "HEAD", "POST"], include_in_schema=False
)
async def follow_unsubscribe_link(request: Request, service: TheService) -> Response:
    token = request.scope["path"].removeprefix(links.PATH)
    try:
        link = await to_thread.run_sync(links.read, token)
        if link is None:
            advice = "Part of it may be missing. Please open it again from the email."
            return _message(404, "This link doesn’t work", advice)
        if request.method == "POST":
            return await _act(request, service, link)
        done = request.query_params.get("done", "")
        return HTMLResponse(await to_thread.run_sync(page.show, service, link, done), 200, _HEADERS)
    except Refusal as error:
        advice = "Nothing was changed. Please open the link in the email and try again."
        return _message(STATUS_OF.get(type(error), 400), "That didn’t work", advice)
    except HandbellError as error:
        log.warning("a call was answered 503", extra={"error": str(error)})
        response = _message(503, "Please try again", "We can’t do that just now. Try in a minute.")
        response.headers["Retry-After"] = "5"
        return response
    except ClientDisconnect:
        return _message(400, "That didn’t work", "The form was cut short. Please try again.")
    except Exception:
        log.exception("the preferences page failed")
        return _message(500, "Something went wrong", "Sorry about that. Please try again later.")


async def _act(request: Request, service: Service, link: Link) -> Response:
    form = await read_form(request, _MAX_FORM_BYTES, _MAX_FORM_FIELDS)
    if "do" not in dict(form) and _is_one_click(form):
        # A provider sends many of these at once. A repeat is paced, as anyone may hold a link.
        if await to_thread.run_sync(choices.unsubscribe, page.owner_of(link), link.category):
            trust(request)
        return _message(200, "You’re unsubscribed", "We won’t send you any more of these emails.")
    await to_thread.run_sync(page.act, service, link, form)
    # Relative, since a proxy may serve the page under a longer path.
    return RedirectResponse("?" + urlencode({"done": dict(form)["do"]}), 303, _HEADERS)


def _is_one_click(form: page.Form) -> bool:
    """RFC 8058's one field has a fixed value, which shows in a multipart body without parsing."""
    return not form or any("one-click" in (name + value).lower() for name, value in form)


def _message(status: int, heading: str, sentence: str) -> Response:
    return HTMLResponse(page.message(heading, sentence), status, _HEADERS)
