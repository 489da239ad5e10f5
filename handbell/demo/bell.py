"""A pretend application, on an origin of its own, whose one page shows the bell."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from itertools import cycle
from threading import Thread
from typing import Any

from handbell.demo.stage import Stage

_PERSON = "u17"
_PAGE = (files(__package__) / "bell.html").read_text()
_NEWS = (
    {"title": "Your export is ready", "text": "It has 1,204 rows.", "link": "/#exports"},
    {"title": "Invoice 1042 was paid", "text": "$1,280.00 is on its way.", "link": "/#invoices"},
    {"title": "Storage is nearly full", "text": "You have used 9.2 of 10 GB.", "link": "/#storage"},
)


@contextmanager
def showing_bell(stage: Stage) -> Iterator[None]:
    """Serves the page at `stage.application_url`."""
    news = cycle(_NEWS)

    def send() -> Any:
        request = {"tenant": "acme", "type": "news", "to": [{"person": _PERSON}]}
        return stage.call("POST", "/v1/requests", {**request, "data": next(news)})

    def make_token() -> Any:
        return stage.call("POST", f"/v1/people/{_PERSON}/tokens?tenant=acme")

    class Application(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self._answer("text/html; charset=utf-8", _PAGE.replace("HANDBELL", stage.url))

        def do_POST(self) -> None:
            action = {"/send": send, "/bell-token": make_token}.get(self.path)
            if action is None:
                self.send_error(404)
            else:
                self._answer("application/json", json.dumps(action()))

        def _answer(self, media_type: str, content: str) -> None:
            self.send_response(200)
            self.send_header("Content-Type", media_type)
            self.end_headers()
            self.wfile.write(content.encode())

        def log_message(self, *arguments: Any) -> None:
            pass

    send()
    with ThreadingHTTPServer(("127.0.0.1", stage.application_port), Application) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
