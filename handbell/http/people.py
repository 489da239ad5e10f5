"""A tenant's people."""

from typing import Any

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from handbell import answers, people, views
from handbell.http.document import errors, takes
from handbell.http.inputs import Body, Caller, Tenant, TheService
from handbell.http.scopes import needs
from notices.documents import load_json
from notices.errors import Refusal
from notices.people import MutedBy
from notices.scope import Scope
from notices.validation import Name

routes = APIRouter(prefix="/v1", tags=["people"], responses=errors(401, 403, 422, 503))

_PATH = "/people/{person:any_text}"
_INBOX = "/inbox"


_WRITES: dict[str, Any] = {
    "openapi_extra": takes(people.PersonFields),
    "response_model": answers.StoredPerson,
    "responses": errors(413),
}


@routes.get(_PATH, response_model=answers.StoredPerson, responses=errors(404))
@needs(Scope.PEOPLE)
def show_person(tenant: Tenant, person: Name) -> JSONResponse:
    return JSONResponse(views.person_view(people.get(tenant, person)))


@routes.put(_PATH, **_WRITES)
@needs(Scope.PEOPLE)
def replace_person(
    caller: Caller, tenant: Tenant, person: Name, body: Body, service: TheService
) -> JSONResponse:
    """Stores the whole record: what is left out is cleared, mutes too. Unsubscribes stay."""
    return _store(service, caller, tenant, person, body, is_whole=True)


@routes.patch(_PATH, **_WRITES)
@needs(Scope.PEOPLE)
def change_person(
    caller: Caller, tenant: Tenant, person: Name, body: Body, service: TheService
) -> JSONResponse:
    """Changes the fields given, and makes the record if need be. Null clears a field.

    `muted` changes only the categories that it names.
    """
    return _store(service, caller, tenant, person, body, is_whole=False)


def _store(
    service: TheService, caller: Caller, tenant: str, id: str, body: bytes, is_whole: bool
) -> JSONResponse:
    if id.endswith(_INBOX):
        raise Refusal.at("person", f"must not end in {_INBOX}, as that path is an inbox's")
    by = MutedBy.APPLICATION if caller.tenant else MutedBy.OPERATOR
    records = people.Records(service.settings, tenant, by)
    stored = records.store(records.checked(id, load_json(body), is_whole))
    return JSONResponse(views.person_view(stored))
