"""The route of the event feed."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse

from handbell import answers
from handbell.http.document import errors
from handbell.http.inputs import Caller, Limit, tenant_for
from handbell.http.scopes import needs
from notices.scope import Scope
from notices.validation import Name
from reconcile.event_json import as_json
from storage.feed import reading
from storage.feed.reading import Cursor

routes = APIRouter(prefix="/v1", tags=["events"], responses=errors(401, 403, 410, 422, 503))

After = Annotated[
    str | None,
    Query(
        pattern=r"^[0-9a-f]{8}-[0-9]{1,18}$",
        description="An earlier answer's `next_cursor`. Without it, from the oldest that is kept.",
    ),
]


@routes.get("/events", response_model=answers.Events)
@needs(Scope.READ)
def list_events(
    caller: Caller,
    after: After = None,
    limit: Limit = 100,
    tenant: Annotated[Name | None, Query(description="For an operator: only this one's.")] = None,
) -> JSONResponse:
    """Oldest first. A reader that follows `next_cursor` gets each event exactly once."""
    page = reading.page(tenant_for(caller, tenant), _cursor(after) if after else None, limit)
    era, position = page.next_cursor
    return JSONResponse(
        answers.Events(
            items=list(map(as_json, page.events)),
            next_cursor=f"{era}-{position}",
            has_more=page.has_more,
        )
    )


def _cursor(given: str) -> Cursor:
    era, _, position = given.partition("-")
    return Cursor(era, int(position))
