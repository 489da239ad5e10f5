"""Routes for a supervisor or a load balancer. They need no key."""

import asyncio
from collections.abc import Callable
from functools import partial

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from starlette.datastructures import State

from actors.service import Service
from handbell import answers
from handbell.http.document import errors
from handbell.http.problems import problem
from notices.errors import HandbellError
from storage.engine import database, schema

routes = APIRouter(tags=["probes"])

_PATIENCE_SECONDS = 2


@routes.get("/healthz", response_model=answers.Health)
async def health() -> JSONResponse:
    """The process is alive."""
    return JSONResponse(answers.Health(status="ok"))


@routes.get("/readyz", response_model=answers.Health, responses=errors(503))
async def readiness(request: Request) -> JSONResponse:
    """The database can be written and its schema is current, so a request would be accepted.

    A process that also delivers needs its broker as well.
    """
    state = request.app.state
    if trouble := await _trouble_with("database", _try_the_database, state):
        return problem(503, trouble)
    if not state.can_deliver():
        trouble = await _trouble_with("broker", partial(_try_the_broker, state.service), state)
        trouble = trouble or "the broker is unavailable"
        return problem(503, f"{trouble}; requests are still accepted, and wait")
    return JSONResponse(answers.Health(status="ok"))


async def _trouble_with(server: str, trial: Callable[[], None], state: State) -> str | None:
    """Callers share the trial that is under way, so a server that hangs holds one thread."""
    name = f"{server}_trial"
    running: asyncio.Task[str | None] | None = getattr(state, name, None)
    if running is None or running.done():
        # asyncio's own threads, as those of the other routes may all be waiting on the database.
        running = asyncio.create_task(asyncio.to_thread(_failure_of, trial))
        setattr(state, name, running)
    await asyncio.wait([running], timeout=_PATIENCE_SECONDS)
    if not running.done():
        return f"the {server} did not answer within {_PATIENCE_SECONDS} seconds"
    return running.result()


def _failure_of(trial: Callable[[], None]) -> str | None:
    try:
        trial()
    except HandbellError as error:
        return str(error)
    return None


def _try_the_database() -> None:
    schema.require_current()
    database.require_writable()


def _try_the_broker(service: Service) -> None:
    from actors.runtime import topology

    if service.broker_url:
        topology.require_publishable(service.broker_url)
