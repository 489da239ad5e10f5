"""Routes that show, set and remove a tenant's own Slack connection."""

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from actors.service import Service
from handbell import answers, tenants
from handbell.http.document import errors, takes
from handbell.http.inputs import Body, Caller, Tenant, TheService
from handbell.http.scopes import needs
from notices.documents import load_json
from notices.errors import Conflict
from notices.scope import Scope
from storage.access.keys import Key

routes = APIRouter(
    prefix="/v1/connections", tags=["connections"], responses=errors(401, 403, 409, 422, 503)
)


@routes.get("/slack", response_model=answers.Connection, responses=errors(404))
@needs(Scope.OPERATE)
def show_slack(caller: Caller, tenant: Tenant, service: TheService) -> JSONResponse:
    """Its rooms and its health, and never its token."""
    _require_set_up(caller, service)
    return JSONResponse(tenants.show_slack(service, tenant))


@routes.put(
    "/slack",
    openapi_extra=takes(tenants.SlackConnection),
    response_model=answers.Connected,
    responses=errors(413),
)
@needs(Scope.OPERATE)
def connect_slack(caller: Caller, tenant: Tenant, body: Body, service: TheService) -> JSONResponse:
    """Replaces the token and all the rooms. The token is stored encrypted, and never shown."""
    _require_set_up(caller, service)
    connection = tenants.connect_slack(service, tenant, load_json(body))
    return JSONResponse(answers.Connected(tenant=tenant, rooms=connection.rooms))


@routes.delete("/slack", status_code=204, responses=errors(404))
@needs(Scope.OPERATE)
def disconnect_slack(caller: Caller, tenant: Tenant, service: TheService) -> None:
    """What is queued for the connection is skipped."""
    _require_set_up(caller, service)
    tenants.disconnect_slack(service, tenant)


def _require_set_up(caller: Key, service: Service) -> None:
    """An operator's refusal comes later, and names the setting, which a tenant cannot change."""
    if caller.tenant and service.workspaces is None:
        raise Conflict("this service is not set up for tenants' Slack; ask its operator")
