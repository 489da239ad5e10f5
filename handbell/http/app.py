"""Puts the routes, their errors and the pages together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from anyio import to_thread
from fastapi import FastAPI

from actors.service import Service
from handbell.http import connections, deliveries, hooks, inbox, probes, problems, requests
from handbell.http.document import DocumentedApp
from handbell.pages import add_pages

# Fewer than the database's pool holds, so that a burst leaves connections for workers and probes.
_THREADS = 6


def create_app(service: Service) -> FastAPI:
    """A secret that the routes need stops start-up, not the first caller."""
    if service.workspaces:
        service.workspaces.require_key()
    if twilio := hooks.calling_back(service):
        twilio.credentials()

    app = DocumentedApp(lifespan=_limiting_threads)
    app.state.service = service
    problems.answer_errors(app)
    for module in (requests, deliveries, inbox, connections, hooks, probes):
        app.include_router(module.routes)
    add_pages(app, service)
    return app


@asynccontextmanager
async def _limiting_threads(app: FastAPI) -> AsyncIterator[None]:
    to_thread.current_default_thread_limiter().total_tokens = _THREADS
    yield
