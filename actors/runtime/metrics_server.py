"""A worker's own HTTP port: `/metrics` for Prometheus, and `/healthz` for its supervisor."""

import json
import logging
import socket
from collections.abc import Callable
from http.server import ThreadingHTTPServer
from threading import Event, Thread
from typing import Any
from urllib.parse import urlsplit

from prometheus_client import CollectorRegistry, MetricsHandler

from actors.runtime.metrics import Collector
from actors.service import Service

log = logging.getLogger(__name__)

_BIND_RETRY_SECONDS = 2


class MetricsServer:
    """If the port is taken it says so once, and takes it when it comes free."""

    def __init__(self, service: Service, stalled: Callable[[], list[str]]) -> None:
        self._listen = service.settings.metrics.listen
        self._registry = CollectorRegistry()
        self._registry.register(Collector(service, stalled))
        self._stalled = stalled
        self._stopping = Event()
        self._thread = Thread(target=self._serve, name="metrics", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _serve(self) -> None:
        warned = False
        while not self._stopping.is_set():
            try:
                server = self._bind()
            except OSError as error:
                if not warned:
                    fields = {"listen": str(self._listen), "cause": error.strerror}
                    log.warning(
                        "the metrics port is taken or closed; still delivering", extra=fields
                    )
                warned = True
                self._stopping.wait(_BIND_RETRY_SECONDS)
            else:
                Thread(target=server.serve_forever, name="metrics", daemon=True).start()
                log.info("serving metrics", extra={"listen": str(self._listen)})
                self._stopping.wait()
                server.shutdown()
                server.server_close()

    def _bind(self) -> ThreadingHTTPServer:
        is_ipv6 = ":" in self._listen.host

        class Server(ThreadingHTTPServer):
            address_family = socket.AF_INET6 if is_ipv6 else socket.AF_INET

            def handle_error(self, request: Any, client_address: Any) -> None:
                log.exception("a scrape failed")  # The default prints the exception's text.

        class Handler(_Handler):
            registry = self._registry
            stalled = staticmethod(self._stalled)

        return Server(self._listen, Handler)


class _Handler(MetricsHandler):
    timeout = 10
    stalled: Callable[[], list[str]]

    def do_GET(self) -> None:
        match urlsplit(self.path).path:
            case "/metrics":
                super().do_GET()
            case "/healthz":
                self._answer_health()
            case _:  # Or a probe of a misspelt path would always be green.
                self.send_error(404, "This port serves /metrics and /healthz")

    def _answer_health(self) -> None:
        stalled = self.stalled()
        body = json.dumps({"status": "stalled" if stalled else "ok", "stalled": stalled}).encode()
        self.send_response(503 if stalled else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
