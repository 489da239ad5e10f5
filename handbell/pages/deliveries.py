"""The list of deliveries, and one box to search it by whatever support staff were given."""

from fastapi import APIRouter, Request, Response

from handbell.http.inputs import TheService
from handbell.http.scopes import needs
from handbell.pages import filters, inputs, rows
from handbell.pages.access import Anyone
from handbell.pages.responses import page, redirect
from notices.channel import Channel
from notices.delivery import EXHAUSTED
from notices.errors import Refusal
from notices.scope import Scope
from notices.status import Status
from notices.terms import Priority
from reconcile import unwanted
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


@routes.get("/deliveries")
@needs(Scope.READ)
def deliveries(request: Request, viewer: Anyone, service: TheService) -> Response:
    chosen = filters.read(request, viewer.tenant)
    is_for_others = bool(viewer.tenant and set(chosen.tenant) - {viewer.tenant})
    if viewer.tenant:
        chosen = chosen._replace(tenant=(viewer.tenant,))
    wanted = chosen
    if wanted.awaits_retry:
        wanted = wanted._replace(
            reason=wanted.reason or (EXHAUSTED,), but_not=unwanted.exhausted(service.installed)
        )
    before = inputs.name("page", request.query_params.get("before"))
    term, by = request.query_params.get("q", ""), request.query_params.get("by")
    if by and by not in _MEANINGS:
        raise Refusal(f"a search is by one of {', '.join(_MEANINGS)}")
    term = inputs.name("search", term) or ""
    # Pasted text brings spaces along, but a link may name someone whose id really has them.
    if term != term.strip() and by not in _matches(term, wanted.tenant):
        term = term.strip()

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
        rows=rows.of([entry.delivery for entry in shown]),
        filters=filters.as_query(chosen),
        in_force=filters.in_words(chosen._replace(tenant=()) if viewer.tenant else chosen),
        switches=filters.SWITCHES,
        is_for_others=is_for_others,
        priorities=list(Priority),
        statuses=list(Status),
        channels=list(Channel),
    )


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
