"""A FastAPI route that only publishes to Celery, with confirms. It checks no key.

Its arguments are the port, the route's form, and how many may publish at once.
"""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import uvicorn
from anyio import to_thread
from fastapi import FastAPI
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from bench.peers.celery_apprise import app as celery
from bench.peers.celery_apprise import notify


class Request(BaseModel):
    type: str
    to: list[dict[str, str]]
    data: dict[str, Any]


def publish(request: Request) -> JSONResponse:
    return JSONResponse({"id": notify.delay(request.data["text"]).id}, 202)


async def serve(port: int, form: str, publishers: int) -> None:
    celery.conf.broker_pool_limit = publishers
    celery.finalize()
    to_thread.current_default_thread_limiter().total_tokens = publishers
    pool = ThreadPoolExecutor(publishers)

    async def on_a_pool(request: Request) -> JSONResponse:
        return await asyncio.get_running_loop().run_in_executor(pool, publish, request)

    async def on_the_loop(request: Request) -> JSONResponse:
        return publish(request)

    forms: dict[str, Any] = {"sync": publish, "async": on_a_pool, "blocking": on_the_loop}
    app = FastAPI()
    app.post("/v1/requests")(forms[form])
    await uvicorn.Server(uvicorn.Config(app, port=port, access_log=False)).serve()


if __name__ == "__main__":
    asyncio.run(serve(int(sys.argv[1]), sys.argv[2], int(sys.argv[3])))
