"""Routes that erase a person or a tenant."""

from typing import Annotated

from fastapi import APIRouter, Depends
from fastapi.responses import JSONResponse

from handbell import erasure
from handbell.http.document import errors
from handbell.http.inputs import Caller, Tenant
from handbell.http.scopes import needs
from notices.errors import Forbidden
from notices.scope import Scope
from notices.validation import Name

routes = APIRouter(prefix="/v1", tags=["erasure"], responses=errors(401, 403, 404, 422, 503))

_SECONDS_A_CALL = 3


def _operator(caller: Caller) -> str:
    if caller.tenant is not None:
        raise Forbidden("this needs an operator's key")
    return caller.id


@routes.delete("/people/{person:any_text}", response_model=erasure.ErasedPerson)
@needs(Scope.PEOPLE)
def erase_person(tenant: Tenant, person: Name) -> JSONResponse:
    """Cancels what is queued for them, and deletes their record, notices and own words."""
    return JSONResponse(erasure.erase_person(tenant, person))


@routes.delete(
    "/tenants/{tenant:any_text}",
    response_model=erasure.ErasedTenant,
    responses={202: {"model": erasure.ErasedTenant, "description": "The workers will finish it."}},
)
@needs(Scope.OPERATE)
def erase_tenant(operator: Annotated[str, Depends(_operator)], tenant: Name) -> JSONResponse:
    """For operators. Revokes its keys, stops its sends and deletes its data. It may be repeated."""
    erased = erasure.erase_tenant(tenant, operator, _SECONDS_A_CALL)
    return JSONResponse(erased, 200 if erased["finished"] else 202)
