"""The latest batches, and each one's page."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from handbell.http.inputs import found
from handbell.http.scopes import needs
from handbell.pages import attention, inputs, progress
from handbell.pages.access import Anyone, tenant_asked_for
from handbell.pages.responses import page
from notices.scope import Scope
from notices.status import Status
from storage.batching import batches

routes = APIRouter()

_PAGE = 50


# The name is in the query, since a browser would rewrite a path that held one such as "..".
def _named(viewer: Anyone, name: str = "", tenant: str = "") -> batches.Batch:
    name = found(inputs.name("name", name), "batch")
    tenant = tenant_asked_for(viewer, tenant)
    return found(batches.get(tenant, name), "batch")


NamedBatch = Annotated[batches.Batch, Depends(_named)]


@routes.get("/batches")
@needs(Scope.READ)
def list_of_batches(request: Request, viewer: Anyone, before: str = "") -> Response:
    latest = batches.latest(viewer.tenant, _PAGE + 1, inputs.name("page", before))
    shown = latest[:_PAGE]
    older = shown[-1].id if latest[_PAGE:] else None
    return page(request, "batches", batches=list(map(progress.of, shown)), older=older)


@routes.get("/batch")
@needs(Scope.READ)
def batch_page(request: Request, viewer: Anyone, batch: NamedBatch) -> Response:
    so_far = progress.of(batch, viewer.reader)
    waiting_on = [channel for channel, counts in so_far.by_channel.items() if counts[Status.QUEUED]]
    obstacles = (
        [] if batch.withdrawn_at else attention.holding_back(viewer, so_far.deliveries, waiting_on)
    )
    return page(request, "batch", batch=batch, progress=so_far, obstacles=obstacles)
