"""What needs attention now, and how the last day went."""

from fastapi import APIRouter, Request, Response

from handbell.http.inputs import TheService
from handbell.http.scopes import needs
from handbell.pages import attention, chart, filters, progress
from handbell.pages.access import Anyone
from handbell.pages.responses import page
from notices.channel import QUEUE_OF
from notices.scope import Scope
from storage.batching import batches
from storage.engine import database
from storage.reads import summary

routes = APIRouter()

_RECENT_BATCHES = 5


@routes.get("/")
@needs(Scope.READ)
def overview(request: Request, viewer: Anyone, service: TheService) -> Response:
    now, tenant = database.now(), viewer.tenant
    queues, own = summary.queues(tenant), filters.of_tenant(tenant)
    return page(
        request,
        "overview",
        now=now,
        items=attention.everything(service, viewer, queues),
        queues=[(queue, filters.as_query(attention.queued_in(queue, own))) for queue in queues],
        chart=chart.last_day(now, tenant),
        batches=list(map(progress.of, batches.latest(tenant, _RECENT_BATCHES))),
        channels=list(QUEUE_OF),
    )
