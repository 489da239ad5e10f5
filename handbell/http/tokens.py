"""A person's token: the route that makes one, and what routes take from a call that shows one."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.responses import JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from handbell import answers, tenant_names
from handbell.http import shapes
from handbell.http.bodies import read_small_body
from handbell.http.document import errors, takes
from handbell.http.inputs import Body, Caller, Tenant, or_empty, parsed
from handbell.http.key_checks import KeyChecks
from handbell.http.scopes import needs
from notices.scope import Scope
from notices.times import timestamp
from notices.validation import Name
from storage.access import keys, person_tokens
from storage.access.person_tokens import Token

routes = APIRouter(prefix="/v1", tags=["inbox"], responses=errors(401, 403, 413, 422, 503))

_MAX_BODY_BYTES = 32 * 1024
_DEAD = "the token is unknown, expired or revoked"

_bearer = HTTPBearer(
    scheme_name="token", description="From `POST /v1/people/{person}/tokens`.", auto_error=False
)


@routes.post(
    "/people/{person:any_text}/tokens",
    status_code=201,
    response_model=answers.PersonToken,
    openapi_extra=takes(shapes.TokenWanted, required=False),
)
@needs(Scope.PEOPLE)
def create_token(caller: Caller, tenant: Tenant, person: Name, body: Body) -> JSONResponse:
    """For the person's browser. It opens their inbox and preferences under `/v1/me`, and no more.

    It dies with the key that made it, and with the person's erasure.
    """
    tenant_names.require_storable(tenant)
    wanted = parsed(shapes.TokenWanted, or_empty(body))
    token, secret = person_tokens.create(caller.id, tenant, person, wanted.ttl_seconds)
    answer = answers.PersonToken(token=secret, expires_at=timestamp(token.expires_at))
    return JSONResponse(answer, 201, {"Cache-Control": "no-store"})


async def authenticate_person(request: Request) -> Token:
    return await _token(request, await _bearer(request))


def require_alive(token: Token) -> None:
    if not person_tokens.alive_among([token]):
        raise _turned_away(_DEAD)


async def _token(
    request: Request, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Token:
    if not given:
        raise _turned_away("send a person's token: Authorization: Bearer TOKEN")
    checks: KeyChecks = request.state.token_checks
    if token := await checks.check(request, person_tokens.authenticate, given.credentials):
        return token
    if given.credentials.startswith(keys.PREFIX):
        raise _turned_away(
            "this route takes a token from POST /v1/people/{person}/tokens, not a key"
        )
    raise _turned_away(_DEAD)


def _turned_away(cause: str) -> HTTPException:
    return HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})


Me = Annotated[Token, Depends(_token)]


async def _body_once_authenticated(me: Me, request: Request) -> bytes:
    return await read_small_body(request, _MAX_BODY_BYTES, "the body is over the limit of 32 KiB")


MyBody = Annotated[bytes, Depends(_body_once_authenticated)]
