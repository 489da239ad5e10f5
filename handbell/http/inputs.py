"""What routes take from a call: the key, the tenant that it acts for, and the body."""

from typing import Annotated, TypeVar

from fastapi import Depends, HTTPException, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, ValidationError
from starlette.convertors import PathConvertor, register_url_convertor

from actors.service import Service
from handbell.http.bodies import read_body
from handbell.http.key_checks import check_key
from handbell.http.scopes import admit
from notices.documents import load_json
from notices.errors import Forbidden, NotFound, Refusal
from notices.validation import Name, refusal_for
from storage.access import keys, person_tokens
from storage.access.keys import Key

T = TypeVar("T")
Model = TypeVar("Model", bound=BaseModel)

_bearer = HTTPBearer(
    scheme_name="key", description="A key from `handbell key create`.", auto_error=False
)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def authenticate(request: Request) -> Key:
    return await _caller(request, await _bearer(request))


async def _caller(
    request: Request, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Key:
    if given and (key := await check_key(request, keys.authenticate, given.credentials)):
        return admit(request, key)
    cause = "the key is unknown or revoked" if given else "send a key: Authorization: Bearer KEY"
    if given and given.credentials.startswith(person_tokens.PREFIX):
        cause = "this route takes a key; a person's token opens only /v1/me"
    raise HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})


TheService = Annotated[Service, Depends(_service)]
Caller = Annotated[Key, Depends(_caller)]
Limit = Annotated[int, Query(ge=1, le=500, description="The most items on a page.")]


def tenant_for(caller: Key, named: str | None) -> str | None:
    """None stands for every tenant."""
    if caller.tenant and named not in (None, caller.tenant):
        raise Forbidden.at("tenant", "this key cannot act for another tenant")
    return caller.tenant or named


async def _one_tenant(
    caller: Caller,
    tenant: Annotated[Name | None, Query(description="An operator's key must name it.")] = None,
) -> str:
    if one := tenant_for(caller, tenant):
        return one
    raise Refusal.at("tenant", "an operator's key must name one, with ?tenant=")


async def _body_once_authenticated(caller: Caller, request: Request) -> bytes:
    return await read_body(request, caller.id)


Tenant = Annotated[str, Depends(_one_tenant)]
Body = Annotated[bytes, Depends(_body_once_authenticated)]


def parsed(model: type[Model], body: bytes) -> Model:
    try:
        return model.model_validate(load_json(body))
    except ValidationError as error:
        raise refusal_for(error) from None


def or_empty(body: bytes) -> bytes:
    """For a route whose body may be left out. Some HTTP clients then send `null`."""
    return b"{}" if body.strip() in (b"", b"null") else body


def found(thing: T | None, what: str) -> T:
    """Another tenant's id gets the same answer as one that was never made."""
    if thing is None:
        raise NotFound(f"no {what} has that id")
    return thing


class _AnyText(PathConvertor):
    regex = "(?s:.+)"  # A person's id may hold a slash, or a line break.


register_url_convertor("any_text", _AnyText())
