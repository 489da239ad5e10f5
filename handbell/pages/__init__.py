"""The delivery history in a browser."""

from fastapi import Depends, FastAPI
from starlette.routing import Match, Mount
from starlette.types import Scope

from actors.service import Service
from handbell.pages import (
    access,
    batches,
    confirmations,
    deliveries,
    errors,
    inputs,
    overview,
    people,
    repeats,
    requests,
    responses,
)

_NOT_PAGES = {"v1", "hooks", "healthz", "readyz", "openapi.json", "inbox.js"}


def add_pages(app: FastAPI, service: Service) -> None:
    """Serves the pages at every path that the API leaves free."""
    # An application of their own gives them HTML errors and keeps them out of the API's document.
    pages = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        dependencies=[
            Depends(inputs.refuse_odd_text),
            Depends(repeats.refuse_repeats),
            Depends(access.refuse_other_sites),
        ],
    )
    pages.state.service = service
    modules = (access, overview, deliveries, requests, people, batches, confirmations, responses)
    for module in modules:
        pages.include_router(module.routes)
    errors.answer_in_html(pages)
    app.router.routes.append(_EverythingElse("", pages))


class _EverythingElse(Mount):
    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        if scope["path"].removeprefix("/").partition("/")[0] in _NOT_PAGES:
            return Match.NONE, {}
        return super().matches(scope)
