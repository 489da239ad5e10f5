"""The list of deliveries."""

from fastapi import APIRouter, Request, Response

from handbell.http.inputs import TheService
from handbell.http.scopes import needs
from handbell.pages import filters, inputs, rows, searching
from handbell.pages.access import Anyone
from handbell.pages.responses import page, redirect
from notices.channel import Channel
from notices.delivery import EXHAUSTED
from notices.scope import Scope
from notices.status import Status
from notices.terms import Priority
from reconcile import unwanted
from storage.engine import database
from storage.reads import history

routes = APIRouter()

_PAGE = 50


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
    search = searching.read(request, wanted.tenant)
    if search.found_nothing and (address := searching.address_of(search.term, viewer.tenant)):
        return redirect(address)
    wanted = search.narrowing(wanted)
    found = [] if search.found_nothing else history.entries(wanted, _PAGE + 1, before)
    shown = found[:_PAGE]
    return page(
        request,
        "deliveries",
        entries=shown,
        now=database.now(),
        retried=history.replaced_or_gone([entry.delivery.id for entry in shown]),
        older=shown[-1].delivery.id if found[_PAGE:] else None,
        before=before,
        unrouted=[] if before else search.without_deliveries(),
        term=search.term,
        known_to=search.tenants_with_the_person(wanted.tenant),
        by=search.by,
        meanings=search.meanings(),
        rows=rows.of([entry.delivery for entry in shown]),
        filters=filters.as_query(chosen),
        in_force=filters.in_words(chosen._replace(tenant=()) if viewer.tenant else chosen),
        switches=filters.SWITCHES,
        is_for_others=is_for_others,
        priorities=list(Priority),
        statuses=list(Status),
        channels=list(Channel),
    )
