"""What a person does with their token: their inbox, its stream and their preferences."""

from collections.abc import AsyncIterator
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.responses import JSONResponse
from fastapi.sse import EventSourceResponse, ServerSentEvent

from handbell import answers
from handbell.http import shapes
from handbell.http.document import errors, takes
from handbell.http.inbox import (
    MARKS_ALL,
    Cursor,
    Unread,
    answer_with,
    item_view,
    mark_all_read,
    page_of,
)
from handbell.http.inputs import Limit, TheService, parsed
from handbell.http.streams import Stream, Streams
from handbell.http.tokens import Me, MyBody, require_alive
from handbell.preferences import own
from notices.validation import Name
from storage import inbox_marks

_ERRORS = errors(401, 404, 422, 503)
_ERRORS[401]["description"] = "The token is missing, unknown, expired or revoked."

routes = APIRouter(prefix="/v1/me", tags=["me"], responses=_ERRORS)


@routes.get("/inbox", response_model=answers.Inbox)
def read_my_inbox(
    me: Me, unread: Unread = False, limit: Limit = 50, cursor: Cursor = None
) -> JSONResponse:
    """Newest first. Pass `next_cursor` as `cursor` for the next page."""
    return page_of(me.tenant, me.person, unread, limit, cursor)


@routes.post("/inbox/read", **MARKS_ALL)
def mark_my_inbox_read(me: Me, body: MyBody) -> JSONResponse:
    return mark_all_read(me.tenant, me.person, body)


@routes.post("/inbox/{id}/read", response_model=answers.InboxItem)
def mark_my_item_read(me: Me, id: Name) -> JSONResponse:
    """Doing it again keeps the first time."""
    return answer_with(inbox_marks.mark_read(id, me.tenant, me.person))


@routes.post("/inbox/{id}/unread", response_model=answers.InboxItem)
def mark_my_item_unread(me: Me, id: Name) -> JSONResponse:
    return answer_with(inbox_marks.mark_unread(id, me.tenant, me.person))


@routes.post("/inbox/{id}/archive", response_model=answers.InboxItem)
def archive_my_item(me: Me, id: Name) -> JSONResponse:
    """Takes it out of the list and the count, for good."""
    return answer_with(inbox_marks.archive(id, me.tenant, me.person))


async def _my_stream(me: Me, request: Request) -> AsyncIterator[Stream]:
    """A dependency, so that a refusal comes before the answer has begun."""
    streams: Streams = request.app.state.streams
    with streams.opened(me) as stream:
        yield stream


@routes.get("/stream", response_class=EventSourceResponse, responses=errors(429))
async def stream_my_inbox(
    stream: Annotated[Stream, Depends(_my_stream)],
) -> AsyncIterator[ServerSentEvent]:
    """An `inbox` event comes at first and after each change. Its data is an `InboxSummary`.

    An `expired` event ends the stream when its token dies. After any other end, connect again.
    """
    while summary := await stream.next():
        newest = item_view(summary.newest) if summary.newest else None
        data = answers.InboxSummary(unread=summary.unread, newest=newest)
        yield ServerSentEvent(event="inbox", data=data)
    if stream.has_expired:
        yield ServerSentEvent(event="expired", data={})


@routes.get("/preferences", response_model=answers.Preferences)
def show_my_preferences(me: Me, service: TheService) -> JSONResponse:
    return JSONResponse(own.show(service, me.tenant, me.person))


@routes.patch(
    "/preferences",
    response_model=answers.Preferences,
    responses=errors(413),
    openapi_extra=takes(shapes.Choices),
)
def change_my_preferences(me: Me, body: MyBody, service: TheService) -> JSONResponse:
    wanted = parsed(shapes.Choices, body).categories
    own.change(service, me.tenant, me.person, wanted, check=partial(require_alive, me))
    return JSONResponse(own.show(service, me.tenant, me.person))
