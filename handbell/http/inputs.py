"""What routes take from a call: the key, the tenant that it acts for, and the body."""

from typing import Annotated, TypeVar

from fastapi import Depends, HTTPException, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, ValidationError

from actors.service import Service
from notices.documents import MAX_BYTES, TOO_LARGE, load_json
from notices.errors import Forbidden, NotFound, Refusal, TooLarge
from notices.validation import Name, first_problem
from storage import keys
from storage.keys import Key

T = TypeVar("T")
Model = TypeVar("Model", bound=BaseModel)

_bearer = HTTPBearer(
    scheme_name="key", description="A key from `handbell key create`.", auto_error=False
)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


def _caller(given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]) -> Key:
    if given and (key := keys.authenticate(given.credentials)):
        return key
    cause = "the key is unknown or revoked" if given else "send a key: Authorization: Bearer KEY"
    raise HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})


TheService = Annotated[Service, Depends(_service)]
Caller = Annotated[Key, Depends(_caller)]
Limit = Annotated[int, Query(ge=1, le=500, description="The most items on a page.")]


def tenant_for(caller: Key, named: str | None) -> str | None:
    """None stands for every tenant."""
    if caller.tenant and named not in (None, caller.tenant):
        raise Forbidden("tenant: this key cannot act for another tenant")
    return caller.tenant or named


async def _one_tenant(
    caller: Caller,
    tenant: Annotated[Name | None, Query(description="An operator's key must name it.")] = None,
) -> str:
    if one := tenant_for(caller, tenant):
        return one
    raise Refusal("tenant: an operator's key must name one, with ?tenant=")


async def read_body(request: Request) -> bytes:
    """Stops at the limit, whatever length the caller declared."""
    if int(request.headers.get("content-length", 0)) > MAX_BYTES:
        raise TooLarge(TOO_LARGE)
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BYTES:
            raise TooLarge(TOO_LARGE)
    return bytes(body)


async def _body_once_authenticated(caller: Caller, request: Request) -> bytes:
    return await read_body(request)


Tenant = Annotated[str, Depends(_one_tenant)]
Body = Annotated[bytes, Depends(_body_once_authenticated)]


def parsed(model: type[Model], body: bytes) -> Model:
    try:
        return model.model_validate(load_json(body))
    except ValidationError as error:
        raise Refusal(first_problem(error)) from None


def found(thing: T | None, what: str) -> T:
    """Another tenant's id gets the same answer as one that was never made."""
    if thing is None:
        raise NotFound(f"no {what} has that id")
    return thing
