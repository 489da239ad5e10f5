"""Routes that show deliveries, and those by which an operator changes one."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from actors.service import Service
from handbell import actions, answers, tenant_names, views
from handbell.explaining.deliveries import delivery_in_full
from handbell.explaining.reasons import Reader
from handbell.http import shapes
from handbell.http.document import errors, takes
from handbell.http.inputs import Body, Caller, Limit, TheService, found, parsed, tenant_for
from handbell.http.scopes import needs
from notices.channel import Channel
from notices.errors import Forbidden
from notices.outcome import Report
from notices.scope import Scope
from notices.status import Status
from notices.validation import Name
from reconcile import reports
from storage.reads import history

routes = APIRouter(prefix="/v1/deliveries", tags=["deliveries"], responses=errors(401, 422, 503))

_MOVES_TO = {status.value: status for status in (Status.SENT, Status.DELIVERED, Status.FAILED)}


class _Listing(BaseModel, extra="forbid"):  # A misspelt filter must not list everything.
    status: list[Status] = []
    tenant: list[Name] = []
    channel: list[Channel] = []
    reason: list[Name] = []
    key: list[Name] = []
    person: list[Name] = []
    room: list[Name] = []
    reference: list[Name] = []
    batch: list[Name] = []
    digest: list[Name] = []
    limit: Limit = 50
    cursor: str | None = Field(None, pattern=r"^dlv_[0-9a-f]{1,64}$")


def _operator(caller: Caller, id: Name) -> str:
    if caller.tenant is None:
        return caller.id
    found(history.entry(id, caller.tenant), "delivery")
    raise Forbidden("this needs an operator's key")


Operator = Annotated[str, Depends(_operator)]


@routes.get("", response_model=answers.Deliveries, responses=errors(403))
@needs(Scope.READ)
def list_deliveries(caller: Caller, listing: Annotated[_Listing, Query()]) -> JSONResponse:
    """Newest first. A repeated filter means any of its values.

    Pass `next_cursor` as `cursor` for the next page.
    """
    filters = listing.model_dump(mode="json", exclude={"limit", "cursor"})
    given: dict[str, Any] = {name: tuple(values) for name, values in filters.items()}
    wanted = _within_reach(history.Filter(**given), caller)
    entries = history.entries(wanted, listing.limit + 1, listing.cursor)
    page = entries[: listing.limit]
    cursor = page[-1].delivery.id if len(entries) > len(page) else None
    items = list(map(views.delivery_view, page))
    return JSONResponse(answers.Deliveries(items=items, next_cursor=cursor))


@routes.get("/{id}", response_model=answers.DeliveryInFull, responses=errors(404))
@needs(Scope.READ)
def show_delivery(caller: Caller, id: Name, service: TheService) -> JSONResponse:
    return JSONResponse(_in_full(service, id, caller.tenant))


@routes.post(
    "/{id}/retry",
    status_code=202,
    response_model=answers.DeliveryInFull,
    response_description="The new delivery.",
    responses={
        200: {"model": answers.DeliveryInFull, "description": "The retry that was made before."},
        **errors(403, 404, 409),
    },
)
@needs(Scope.OPERATE)
def retry_delivery(operator: Operator, id: Name, service: TheService) -> JSONResponse:
    """For operators. Sends a failed or skipped delivery again, as a new one."""
    delivery, is_new = actions.retry(service, id, operator)
    return JSONResponse(_in_full(service, delivery.id), 202 if is_new else 200)


@routes.post(
    "/{id}/resolve",
    openapi_extra=takes(shapes.Resolve),
    response_model=answers.DeliveryInFull,
    responses=errors(403, 404, 409, 413),
)
@needs(Scope.OPERATE)
def resolve_delivery(operator: Operator, id: Name, body: Body, service: TheService) -> JSONResponse:
    """For operators. Says what became of an ambiguous delivery."""
    actions.resolve(id, Status(parsed(shapes.Resolve, body).status), operator)
    return JSONResponse(_in_full(service, id))


@routes.post(
    "/{id}/reports",
    dependencies=[Depends(_operator)],
    openapi_extra=takes(shapes.ProviderReport),
    response_model=answers.DeliveryInFull,
    responses=errors(403, 404, 413),
)
@needs(Scope.OPERATE)
def report_on_delivery(id: Name, body: Body, service: TheService) -> JSONResponse:
    """For operators. Records a provider's report; reports may repeat and come in any order."""
    given = parsed(shapes.ProviderReport, body)
    report = Report(given.identity, given.kind, _MOVES_TO.get(given.kind))
    reports.record(id, report, service.settings.delivery)
    return JSONResponse(_in_full(service, id))


def _within_reach(wanted: history.Filter, caller: Caller) -> history.Filter:
    if caller.tenant is None:
        return tenant_names.meant_in(wanted)
    for named in wanted.tenant:
        tenant_for(caller, named)  # Refuses another tenant's name.
    return wanted._replace(tenant=(caller.tenant,))


def _in_full(service: Service, id: str, tenant: str | None = None) -> answers.DeliveryInFull:
    reader = Reader.OPERATOR if tenant is None else Reader.TENANT
    return delivery_in_full(service, found(history.entry(id, tenant), "delivery"), reader)
