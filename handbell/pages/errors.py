"""What goes wrong, as a page."""

from urllib.parse import quote, urlencode

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException

from handbell.http.problems import STATUS_OF
from handbell.pages.access import SignedOut, sign_in_form
from handbell.pages.responses import link, page, redirect
from notices.errors import HandbellError, Refusal

_HEADINGS = {403: "Not allowed", 404: "Not found", 500: "Something broke", 503: "Not available"}


def answer_in_html(pages: FastAPI) -> None:
    pages.exception_handler(SignedOut)(_signed_out)
    pages.exception_handler(HandbellError)(_refused)
    pages.exception_handler(HTTPException)(_no_such_page)
    pages.exception_handler(Exception)(_broken)


def _signed_out(request: Request, error: SignedOut) -> Response:
    path = quote(request.scope["path"])
    if path == "/":
        return sign_in_form(request)
    # Each action is posted to the address of its confirmation, so that is safe to come back to.
    query = urlencode(request.query_params.multi_items())
    return redirect(link("/sign-in", next=f"{path}?{query}" if query else path))


def _refused(request: Request, error: HandbellError) -> Response:
    status = STATUS_OF.get(type(error), 400) if isinstance(error, Refusal) else 503
    return _error(request, status, str(error))


def _no_such_page(request: Request, error: HTTPException) -> Response:
    response = _error(request, error.status_code, "there is no such page")
    response.headers.update(error.headers or {})
    return response


def _broken(request: Request, error: Exception) -> Response:
    response = _error(request, 500, "this page failed, and the server's log says where")
    response.headers["Connection"] = "close"  # The server goes on to log it and hang up.
    return response


def _error(request: Request, status: int, cause: str) -> Response:
    heading = _HEADINGS.get(status, "That cannot be done")
    sentence = cause[:1].upper() + cause[1:].removesuffix(".") + "."
    return page(request, "error", status, heading=heading, sentence=sentence)
