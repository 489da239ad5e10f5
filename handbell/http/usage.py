"""The route that says what a tenant has used."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse

from handbell import answers, usage
from handbell.http.document import errors
from handbell.http.inputs import Caller, Tenant, tenant_for
from handbell.http.scopes import needs
from notices.scope import Scope
from notices.validation import Name

routes = APIRouter(prefix="/v1", tags=["usage"], responses=errors(401, 403, 422, 503))

Month = Annotated[str | None, Query(description="In UTC, such as `2027-01`. By default, this one.")]


@routes.get("/usage", response_model=dict[str, answers.Used])
@needs(Scope.READ)
def show_usage(tenant: Tenant, month: Month = None) -> JSONResponse:
    """What providers took for the tenant, by channel. A channel that took nothing is left out."""
    return JSONResponse(usage.by_channel(usage.month_meant(month), tenant))


@routes.get("/usage/tenants", response_model=answers.UsageOfTenants)
@needs(Scope.READ)
def list_usage(
    caller: Caller,
    month: Month = None,
    tenant: Annotated[Name | None, Query(description="For an operator: only this one's.")] = None,
) -> JSONResponse:
    """A row for each tenant and channel, all in one answer. A tenant's key gets its own."""
    rows = usage.rows(usage.month_meant(month), tenant_for(caller, tenant))
    return JSONResponse(answers.UsageOfTenants(items=rows))
