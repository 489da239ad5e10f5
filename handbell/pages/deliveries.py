"""The list of deliveries, and one box to search it by whatever support staff were given."""

from fastapi import APIRouter, Request, Response

from handbell import tenant_names
from handbell.http.scopes import needs
from handbell.pages import inputs
from handbell.pages.access import Anyone, Viewer
from handbell.pages.responses import page, redirect
from notices.channel import Channel
from notices.errors import Refusal
from notices.scope import Scope
from notices.status import Status
from storage.engine import database
from storage.reads import history, owners, search
from storage.reads.history import Filter

routes = APIRouter()

_PAGE = 50
_MEANINGS = {
    "person": "person",
    "room": "room",
    "key": "request key",
    "reference": "provider reference",
}
FILTERS = ("status", "channel", "tenant", "reason", "batch", "digest")  # Each may repeat.


@routes.get("/deliveries")
@needs(Scope.READ)
def deliveries(request: Request, viewer: Anyone) -> Response:
    wanted = _filter(request, viewer)
    # What the form shows, and links pass on.
    filters = {field: getattr(wanted, field) for field in FILTERS}
    filters["unretried"] = "on" if wanted.unretried else None
    if viewer.tenant:
        wanted = wanted._replace(tenant=(viewer.tenant,))
    before = inputs.name("page", request.query_params.get("before"))
    term, by = request.query_params.get("q", ""), request.query_params.get("by")
    if by and by not in _MEANINGS:
        raise Refusal(f"a search is by one of {', '.join(_MEANINGS)}")
    # Pasted text brings spaces along. A link that names the meaning is exact.
    term = inputs.name("search", term if by else term.strip()) or ""

    matches = _matches(term, wanted.tenant) if term else {}
    known_to = _tenants_that_know(term, wanted.tenant, matches.get("person", []))
    if term and not matches and (address := _address_of(term, viewer.tenant)):
        return redirect(address)
    if by not in matches:
        by = next(iter(matches), None)
    if by:
        wanted = Filter._make((wanted._asdict() | {by: (term,)}).values())
    found = history.entries(wanted, _PAGE + 1, before) if by or not term else []
    shown = found[:_PAGE]
    return page(
        request,
        "deliveries",
        entries=shown,
        now=database.now(),
        retried=history.replaced_or_gone([entry.delivery.id for entry in shown]),
        older=shown[-1].delivery.id if found[_PAGE:] else None,
        before=before,
        unrouted=search.without_deliveries(matches[by]) if by and not before else [],
        term=term,
        known_to=known_to,
        by=by,
        meanings={meaning: _MEANINGS[meaning] for meaning in matches},
        filters=filters,
        statuses=list(Status),
        channels=list(Channel),
    )


def _filter(request: Request, viewer: Viewer) -> Filter:
    given = {field: _values(request, field) for field in FILTERS}
    for status in given["status"]:
        inputs.choice("status", status, Status)
    for channel in given["channel"]:
        inputs.choice("channel", channel, Channel)
    return Filter(
        status=given["status"],
        channel=given["channel"],
        tenant=tuple(map(tenant_names.meant, given["tenant"])) if viewer.is_operator else (),
        reason=given["reason"],
        batch=given["batch"],
        digest=given["digest"],
        unretried=bool(request.query_params.get("unretried")),
    )


def _values(request: Request, field: str) -> tuple[str, ...]:
    """Without those that were left empty."""
    given = dict.fromkeys(request.query_params.getlist(field))
    if any("\0" in value for value in given):
        raise Refusal("the address must not hold a NUL character")
    return tuple(value for value in given if inputs.name(field, value))


def _matches(term: str, tenants: tuple[str, ...]) -> dict[str, list[str]]:
    """The latest notices for each meaning that the term has."""
    found = {by: search.latest_notices(by, term, tenants, _PAGE) for by in _MEANINGS}
    return {by: notices for by, notices in found.items() if notices}


def _tenants_that_know(person: str, tenants: tuple[str, ...], notices: list[str]) -> list[str]:
    return sorted(owners.of_record(person, tenants) | owners.of_notices(notices)) if person else []


def _address_of(id: str, tenant: str | None) -> str | None:
    if history.entry(id, tenant):
        return f"/deliveries/{id}"
    if history.request_with_notice(id, tenant):
        return f"/notices/{id}"
    return f"/requests/{id}" if history.request_by_id(id, tenant) else None
