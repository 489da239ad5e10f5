"""Routes of the console channel: a person's inbox."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse

from handbell import answers
from handbell.http.document import errors
from handbell.http.inputs import Caller, Limit, Tenant, found
from handbell.http.scopes import needs
from notices.scope import Scope
from notices.status import NoticeStatus
from notices.times import timestamp
from notices.validation import Name
from storage import inbox

routes = APIRouter(prefix="/v1", tags=["inbox"], responses=errors(401, 404, 422, 503))

Cursor = Annotated[str | None, Query(pattern=r"^[0-9]{1,12}\.[0-9]{1,17}-ntc_[0-9a-f]{1,64}$")]


@routes.get("/people/{person:any_text}/inbox", response_model=answers.Inbox, responses=errors(403))
@needs(Scope.PEOPLE)
def read_inbox(
    tenant: Tenant,
    person: Name,
    unread: Annotated[bool, Query(description="Only what is unread.")] = False,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> JSONResponse:
    """Newest first. Pass `next_cursor` as `cursor` for the next page."""
    page = inbox.page(tenant, person, limit, _place(cursor) if cursor else None, unread)
    last = page.items[-1] if page.has_more else None
    return JSONResponse(
        answers.Inbox(
            items=list(map(_item_view, page.items)),
            next_cursor=f"{last.due_at!r}-{last.id}" if last else None,
            unread=page.unread,
        )
    )


@routes.post("/notices/{id}/read", response_model=answers.InboxItem)
@needs(Scope.PEOPLE)
def mark_as_read(caller: Caller, id: Name) -> JSONResponse:
    """Doing it again keeps the first time."""
    return JSONResponse(_item_view(found(inbox.mark_read(id, caller.tenant), "notice in an inbox")))


def _place(cursor: str) -> inbox.Place:
    due_at, _, id = cursor.partition("-")
    return float(due_at), id


def _item_view(item: inbox.InboxItem) -> answers.InboxItem:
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
    }
