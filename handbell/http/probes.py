"""Routes for a supervisor or a load balancer. They need no key."""

import asyncio

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse

from handbell.http import shapes
from handbell.http.document import errors
from handbell.http.problems import problem
from notices.errors import HandbellError
from storage import schema

routes = APIRouter(tags=["probes"])

_PATIENCE_SECONDS = 2


@routes.get("/healthz", response_model=shapes.Health)
async def health() -> JSONResponse:
    """The process is alive."""
    return JSONResponse({"status": "ok"})


@routes.get("/readyz", response_model=shapes.Health, responses=errors(503))
async def readiness(request: Request) -> JSONResponse:
    """The database answers and its schema is current, so a request would be accepted.

    A process that also delivers needs its broker as well.
    """
    try:
        # asyncio's own threads, as those of the other routes may all be waiting on the database.
        await asyncio.wait_for(asyncio.to_thread(schema.require_current), _PATIENCE_SECONDS)
    except TimeoutError:
        return problem(503, f"the database did not answer within {_PATIENCE_SECONDS} seconds")
    except HandbellError as error:
        return problem(503, str(error))
    if not request.app.state.can_deliver():
        return problem(503, "the broker is unavailable; requests are still accepted, and wait")
    return JSONResponse({"status": "ok"})
