"""Routes of the console channel: a person's inbox."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse

from handbell import answers
from handbell.http import shapes
from handbell.http.document import errors, takes
from handbell.http.inputs import Body, Caller, Limit, Tenant, found, or_empty, parsed
from handbell.http.scopes import needs
from notices.scope import Scope
from notices.status import NoticeStatus
from notices.times import timestamp
from notices.validation import Name
from storage import inbox, inbox_marks

routes = APIRouter(prefix="/v1", tags=["inbox"], responses=errors(401, 403, 404, 422, 503))

_ITEM = "notice in an inbox"

Cursor = Annotated[str | None, Query(pattern=r"^[0-9]{1,12}\.[0-9]{1,17}-ntc_[0-9a-f]{1,64}$")]
Unread = Annotated[bool, Query(description="Only what is unread.")]

MARKS_ALL: dict[str, Any] = {
    "response_model": answers.MarkedRead,
    "openapi_extra": takes(shapes.ReadThrough, required=False),
    "responses": errors(413),
}

_PATH = "/people/{person:any_text}/inbox"


@routes.get(_PATH, response_model=answers.Inbox)
@needs(Scope.PEOPLE)
def read_inbox(
    tenant: Tenant, person: Name, unread: Unread = False, limit: Limit = 50, cursor: Cursor = None
) -> JSONResponse:
    """Newest first. Pass `next_cursor` as `cursor` for the next page."""
    return page_of(tenant, person, unread, limit, cursor)


@routes.post(_PATH + "/read", **MARKS_ALL)
@needs(Scope.PEOPLE)
def mark_inbox_read(tenant: Tenant, person: Name, body: Body) -> JSONResponse:
    return mark_all_read(tenant, person, body)


@routes.post(_PATH + "/{id}/read", response_model=answers.InboxItem)
@needs(Scope.PEOPLE)
def mark_item_read(tenant: Tenant, person: Name, id: Name) -> JSONResponse:
    """Doing it again keeps the first time."""
    return answer_with(inbox_marks.mark_read(id, tenant, person))


@routes.post(_PATH + "/{id}/unread", response_model=answers.InboxItem)
@needs(Scope.PEOPLE)
def mark_item_unread(tenant: Tenant, person: Name, id: Name) -> JSONResponse:
    return answer_with(inbox_marks.mark_unread(id, tenant, person))


@routes.post(_PATH + "/{id}/archive", response_model=answers.InboxItem)
@needs(Scope.PEOPLE)
def archive_item(tenant: Tenant, person: Name, id: Name) -> JSONResponse:
    """Takes it out of the list and the count, for good."""
    return answer_with(inbox_marks.archive(id, tenant, person))


@routes.post("/notices/{id}/read", response_model=answers.InboxItem)
@needs(Scope.PEOPLE)
def mark_as_read(caller: Caller, id: Name) -> JSONResponse:
    """Doing it again keeps the first time."""
    return answer_with(inbox_marks.mark_read(id, caller.tenant))


def page_of(tenant: str, person: str, unread: bool, limit: int, cursor: str | None) -> JSONResponse:
    page = inbox.page(tenant, person, limit, _place(cursor) if cursor else None, unread)
    last = page.items[-1] if page.has_more else None
    return JSONResponse(
        answers.Inbox(
            items=list(map(item_view, page.items)),
            next_cursor=f"{last.due_at!r}-{last.id}" if last else None,
            unread=page.unread,
        )
    )


def mark_all_read(tenant: str, person: str, body: bytes) -> JSONResponse:
    id = parsed(shapes.ReadThrough, or_empty(body)).through
    through = found(inbox.once_shown(id, tenant, person), _ITEM) if id else None
    marked = inbox_marks.mark_all_read(tenant, person, through)
    unread = inbox.summaries(tenant, [person])[person].unread
    return JSONResponse(answers.MarkedRead(marked=marked, unread=unread))


def answer_with(item: inbox.InboxItem | None) -> JSONResponse:
    return JSONResponse(item_view(found(item, _ITEM)))


def _place(cursor: str) -> inbox.Place:
    due_at, _, id = cursor.partition("-")
    return float(due_at), id


def item_view(item: inbox.InboxItem) -> answers.InboxItem:
    return {
        "id": item.id,
        "request": item.request,
        "type": item.type,
        "title": item.title,
        "body": item.body,
        "status": NoticeStatus(item.status),
        "due_at": timestamp(item.due_at),
        "read_at": timestamp(item.read_at),
        "url": item.url,
        "archived_at": timestamp(item.archived_at),
    }
