"""A listening socket, served by an asyncio loop in a background thread."""

import asyncio
import logging
import socket
import threading
from collections.abc import Callable, Coroutine
from typing import Any

from .http import Request, ServerConnection

BACKLOG = 4096

log = logging.getLogger(__name__)

Job = Coroutine[Any, Any, None]


class Listener:
    """Holds its port from construction, and serves from `start()` until `close()`."""

    def __init__(
        self, host: str, port: int, handle: Callable[[ServerConnection, Request], Job]
    ) -> None:
        self._socket = socket.create_server((host, port), backlog=BACKLOG)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # clients inherit it
        self.port: int = self._socket.getsockname()[1]
        self.loop = asyncio.new_event_loop()
        self._handle = handle
        self._connections: set[ServerConnection] = set()
        self._jobs: set[asyncio.Task[None]] = set()
        self._closing = asyncio.Event()
        self._thread = threading.Thread(target=self._run, name="stand-in", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self.loop.call_soon_threadsafe(self._closing.set)
        if threading.current_thread() is not self._thread:  # a hook may be the caller
            self._thread.join()

    def spawn(self, job: Job) -> None:
        """Run a job until it ends or the listener closes. Call this from the loop's thread."""
        task = self.loop.create_task(job)
        self._jobs.add(task)  # the loop itself holds tasks only weakly
        task.add_done_callback(self._jobs.discard)

    def _run(self) -> None:
        try:
            self.loop.run_until_complete(self._serve())
        finally:
            self.loop.close()

    async def _serve(self) -> None:
        server = await self.loop.create_server(
            lambda: ServerConnection(self._on_request, self._connections),
            sock=self._socket,
            backlog=BACKLOG,
        )
        await self._closing.wait()
        # Connections that are half accepted must get through before the server object closes.
        self.loop.remove_reader(self._socket)
        while self._connections or len(asyncio.all_tasks()) > 1:
            for connection in list(self._connections):
                connection.close()
            for job in self._jobs:
                job.cancel()
            await asyncio.sleep(0)
        server.close()

    def _on_request(self, connection: ServerConnection, request: Request) -> None:
        self.spawn(self._answer(connection, request))

    async def _answer(self, connection: ServerConnection, request: Request) -> None:
        try:
            await self._handle(connection, request)
        except Exception:
            log.exception("a stand-in, or a hook given to it, failed")
            connection.close()
