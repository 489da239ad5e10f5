"""Puts the routes, their errors and the pages together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from anyio import to_thread
from fastapi import Depends, FastAPI

from actors.service import Service
from handbell.http import (
    batches,
    connections,
    deliveries,
    element,
    erasure,
    events,
    hooks,
    inbox,
    me,
    people,
    probes,
    problems,
    requests,
    tallies,
    tokens,
    unsubscribing,
    usage,
)
from handbell.http.bodies import LargeUploads
from handbell.http.document import DocumentedApp
from handbell.http.key_checks import KeyChecks
from handbell.http.pacing import PaceStrangers, Turns
from handbell.http.streams import Streams
from handbell.http.submissions import Submissions
from handbell.http.unread import refuse_unread_input
from handbell.pages import add_pages

# With the two that do shared work, fewer than the database's pool holds, so that a burst leaves
# connections for workers and probes.
_THREADS = 5


def create_app(service: Service) -> FastAPI:
    """A secret that the routes need stops start-up, not the first caller."""
    if service.workspaces:
        service.workspaces.require_key()

    app = DocumentedApp(_shared_by_calls, [Depends(refuse_unread_input)])
    app.state.strangers_turns = Turns()
    app.add_middleware(PaceStrangers, turns=app.state.strangers_turns)
    app.state.service = service
    app.state.streams = Streams()
    problems.answer_errors(app)
    app.include_router(requests.busiest)
    for module in (
        requests,
        deliveries,
        inbox,
        tokens,
        me,
        element,
        people,
        erasure,
        events,
        connections,
        usage,
        unsubscribing,
        batches,
    ):
        app.include_router(module.routes)
    app.include_router(hooks.routes(service))
    app.include_router(probes.routes)
    add_pages(app, service)
    return app


@asynccontextmanager
async def _shared_by_calls(app: FastAPI) -> AsyncIterator[dict[str, Any]]:
    """Each call finds these in `request.state`, on the pages too."""
    to_thread.current_default_thread_limiter().total_tokens = _THREADS
    refused_callbacks = tallies.of_refused_callbacks()
    key_uses = tallies.of_key_uses()
    key_checks = KeyChecks()
    submissions = Submissions(app.state.service)
    with (
        refused_callbacks.writing(),
        key_uses.writing(),
        key_checks.running(),
        submissions.running(),
    ):
        yield {
            "key_uses": key_uses,
            "token_checks": KeyChecks(),  # Apart, so that new tokens never hold up a key.
            "key_checks": key_checks,
            "submissions": submissions,
            "large_uploads": LargeUploads(),
            "refused_callbacks": refused_callbacks,
        }
