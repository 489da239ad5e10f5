"""Routes that submit, preview, show and withdraw requests."""

from functools import partial
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Query
from fastapi import Request as Call
from fastapi.responses import JSONResponse

from handbell import actions, answers, intake, preview, views
from handbell.http import idempotency, prefer
from handbell.http.bodies import holding_body
from handbell.http.document import errors, takes
from handbell.http.inputs import Body, Caller, TheService, found, tenant_for
from handbell.http.scopes import needs
from handbell.http.shortcut import ShortcutRoute
from handbell.http.submissions import Submissions
from notices.request import Request, parse_request
from notices.scope import Scope
from notices.validation import Name
from storage.reads import history

routes = APIRouter(prefix="/v1", tags=["requests"], responses=errors(401, 422, 503))
busiest = APIRouter(
    prefix="/v1", tags=["requests"], responses=errors(401, 422, 503), route_class=ShortcutRoute
)

_NOTICES_SHOWN_ON_THE_LOOP = 10  # More would hold up other calls.

NamedTenant = Annotated[Name | None, Query(description="As `tenant` in the body.")]


@busiest.post(
    "/requests",
    openapi_extra=takes(Request) | {"parameters": [idempotency.PARAMETER, prefer.PARAMETER]},
    status_code=202,
    response_model=answers.Result | answers.MinimalResult,
    response_description="It is stored.",
    responses={
        200: {
            "model": answers.Result | answers.MinimalResult,
            "description": "A repeat. Nothing more was stored.",
            "headers": prefer.ANSWER_HEADERS,
        },
        202: {"headers": prefer.ANSWER_HEADERS},
        **errors(403, 409, 413),
    },
)
@needs(Scope.SEND)
async def submit_request(call: Call, caller: Caller, tenant: NamedTenant = None) -> JSONResponse:
    """With a `key`, it is safe to send again."""
    submissions: Submissions = call.state.submissions
    async with holding_body(call, caller.id) as body:
        tenant = tenant_for(caller, tenant)
        parse = partial(parse_request, tenant=tenant, key=idempotency.key_in_header(call))
        stored, is_new = await submissions.submit(caller.id, tenant, body, parse)
    status = 202 if is_new else 200
    if prefer.wants_minimal(call):
        return JSONResponse(views.minimal_view(stored.request), status, prefer.APPLIED)
    if len(stored.notices) > _NOTICES_SHOWN_ON_THE_LOOP:
        return await to_thread.run_sync(lambda: JSONResponse(views.request_view(stored), status))
    return JSONResponse(views.request_view(stored), status)


@routes.post(
    "/preview",
    openapi_extra=takes(Request),
    response_model=answers.Preview,
    response_description="The routing and the words. Nothing was stored.",
    responses=errors(403, 413),
)
@needs(Scope.SEND)
def preview_request(
    caller: Caller, body: Body, service: TheService, tenant: NamedTenant = None
) -> JSONResponse:
    """Takes the body of a request, and refuses it for the same faults. Its `key` is not used."""
    request = parse_request(body, tenant_for(caller, tenant))
    return JSONResponse(preview.view(intake.plan_only(service, request)))


@routes.get("/requests/{id}", response_model=answers.Result, responses=errors(404))
@needs(Scope.READ)
def show_request(caller: Caller, id: Name) -> JSONResponse:
    stored = found(history.request_by_id(id, caller.tenant), "request")
    return JSONResponse(views.request_view(stored))


@routes.post("/requests/{id}/withdraw", response_model=answers.Withdrawal, responses=errors(404))
@needs(Scope.SEND)
def withdraw_request(caller: Caller, id: Name) -> JSONResponse:
    """Cancels what is still queued."""
    operator = None if caller.tenant else caller.id
    done = actions.withdraw(id, caller.tenant, operator)
    return JSONResponse(
        answers.Withdrawal(cancelled=done.cancelled, too_late=done.too_late, hidden=done.hidden)
    )


@routes.get("/notices/{id}", response_model=answers.Notice, responses=errors(404))
@needs(Scope.READ)
def show_notice(caller: Caller, id: Name) -> JSONResponse:
    stored = found(history.request_with_notice(id, caller.tenant), "notice")
    return JSONResponse(views.notice_view(stored.request, *stored.notices[0]))
