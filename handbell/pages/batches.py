"""The latest batches, and each one's page."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from handbell import tenant_names
from handbell.http.inputs import found
from handbell.http.scopes import needs
from handbell.pages import inputs, progress
from handbell.pages.access import Anyone
from handbell.pages.responses import page
from notices.request import DEFAULT_TENANT
from notices.scope import Scope
from storage import batches

routes = APIRouter()

_PAGE = 50


# The name is in the query, since a browser would rewrite a path that held one such as "..".
def _named(viewer: Anyone, name: str = "", tenant: str = "") -> batches.Batch:
    name = found(inputs.name("name", name), "batch")
    tenant = viewer.tenant or tenant_names.meant(inputs.name("tenant", tenant) or DEFAULT_TENANT)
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
    return page(request, "batch", batch=batch, progress=progress.of(batch, viewer.reader))
