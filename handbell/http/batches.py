"""Routes that show and withdraw a batch."""

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from handbell import answers, batches
from handbell.http.document import errors
from handbell.http.inputs import Caller, Tenant
from handbell.http.scopes import needs
from notices.scope import Scope
from notices.validation import Name

routes = APIRouter(prefix="/v1", tags=["batches"], responses=errors(401, 403, 404, 422, 503))


@routes.get("/batches/{name:any_text}", response_model=answers.Batch)
@needs(Scope.READ)
def show_batch(tenant: Tenant, name: Name) -> JSONResponse:
    return JSONResponse(batches.show(tenant, name))


@routes.post("/batches/{name:any_text}/withdraw", response_model=answers.Batch)
@needs(Scope.SEND)
def withdraw_batch(caller: Caller, tenant: Tenant, name: Name) -> JSONResponse:
    """Stops all its sends at once. A large batch's counts take longer to say `cancelled`."""
    operator = None if caller.tenant else caller.id
    return JSONResponse(batches.withdraw(tenant, name, operator))
