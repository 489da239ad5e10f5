"""Runs the application on uvicorn, on a thread of its own."""

import asyncio
import logging
import resource
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from threading import Thread
from typing import cast

import uvicorn

from actors.service import Service
from handbell.http.app import create_app
from handbell.http.origins import AllowOrigins
from handbell.http.protocol import UPLOAD_SECONDS, LimitedProtocol, Listener
from handbell.http.streams import Streams
from notices.errors import SetupError
from notices.settings import Listen

log = logging.getLogger(__name__)

_DRAIN_SECONDS = 10
_BACKLOG = 2048
# asyncio accepts a whole backlog before it reads from any, which would overrun the room for them.
_ACCEPTED_AT_ONCE = 64
_OPEN_FILES = 16_384


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, streams: Streams) -> None:
        super().__init__(config)
        self._streams = streams

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._streams.close()
        await super().shutdown(sockets)


@contextmanager
def serving(
    service: Service,
    can_deliver: Callable[[], bool] = lambda: True,
    upload_seconds: int = UPLOAD_SECONDS,
) -> Iterator[None]:
    """Serves on `[http] listen`. Leaving the block answers the requests in flight."""
    _allow_more_open_files()
    app = create_app(service)
    app.state.can_deliver = can_deliver
    shared = Listener(app.state.strangers_turns, upload_seconds)
    config = uvicorn.Config(
        AllowOrigins(app, service.settings.http.allowed_origins),
        http=cast(type[asyncio.Protocol], partial(LimitedProtocol, shared)),
        loop="asyncio",  # uvloop, if it is installed, would not let us set the size of a read.
        lifespan="on",
        backlog=_ACCEPTED_AT_ONCE,
        log_config=None,
        access_log=False,  # A path can hold a person's id.
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    server = _Server(config, app.state.streams)
    with _listening(service.settings.http.listen) as listener:
        thread = Thread(target=server.run, args=([listener],), name="http", daemon=True)
        thread.start()
        try:
            while not server.started:
                thread.join(0.005)
                if not thread.is_alive():
                    raise SetupError("the HTTP server did not start; the log says why")
            listener.listen(_BACKLOG)
            address = Listen(*listener.getsockname()[:2])
            log.info("serving HTTP", extra={"listen": str(address)})
            yield
        finally:
            server.should_exit = True
            thread.join()


def _allow_more_open_files() -> None:
    """Each stream is an open file, and a process often starts with room for only 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
    if 0 <= soft < wanted:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _listening(listen: Listen) -> socket.socket:
    family = socket.AF_INET6 if ":" in listen.host else socket.AF_INET
    try:
        listener = socket.create_server(listen, family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        remedy = "stop what uses that address, or change [http] listen"
        raise SetupError(f"cannot serve HTTP on {listen}: {cause}; {remedy}") from None
    # asyncio does this only for sockets that it made. Without it, an answer can wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
