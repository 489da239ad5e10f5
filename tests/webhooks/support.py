"""An application's endpoint, which verifies every call with the `standardwebhooks` package."""

from base64 import b64encode
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

from standardwebhooks import Webhook

from handbell import webhooks
from reconcile.event_json import as_json
from storage.feed import reading

from ..support.waiting import wait_until

SECRET = "whsec_" + b64encode(bytes(range(32))).decode()
PATH = "/in/private-path/?token=private-query"


class Receiver(ThreadingHTTPServer):
    """It refuses connections until `open`. `answer` gives the status for an event."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self.server_bind()
        self.url = f"http://127.0.0.1:{self.server_address[1]}{PATH}"
        self.answer = lambda event: 204
        self.calls, self.accepted, self.faults, self.ports = [], [], [], set()
        self.released, self._is_open = Event(), False

    def open(self):
        self.server_activate()
        self._is_open = True
        Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def hang(self):
        self.released.wait(60)
        return 500

    def people(self):
        return {event["data"]["person"] for event in list(self.accepted)}

    def wait_for(self, people):
        wait_until(lambda: self.people() >= set(people), what="the events to be accepted")

    def handle_error(self, request, address):
        """A killed worker resets its connections."""

    def __exit__(self, *error):
        self.released.set()
        if self._is_open:
            self.shutdown()
        self.server_close()
        assert not self.faults


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["content-length"]))
        try:
            event = Webhook(SECRET).verify(body, dict(self.headers))
            assert (self.path, self.headers["webhook-id"]) == (PATH, event["id"])
        except Exception as error:
            server.faults.append(error)
            raise
        server.calls.append(event)
        server.ports.add(self.client_address[1])
        status = server.answer(event)
        if status < 300:
            server.accepted.append(event)
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.send_header("Content-Length", "0")
            self.end_headers()

    def log_message(self, *arguments):
        pass


def configure(site, receiver, delivery=None, **webhook):
    site.environment["WEBHOOK_SECRET"] = SECRET
    site.configure(
        delivery=delivery or {},
        types={"note": {"channels": ["console"], "body": "{{ text }}"}},
        webhooks={"app": {"url": receiver.url, "secret_env": "WEBHOOK_SECRET", **webhook}},
    )


def tell(site, people):
    """One event for each."""
    site.submit_many([{"type": "note", "tenant": "acme", "to": [{"person": p}]} for p in people])
    return people


def named(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]


def who(event):
    return event["data"]["person"]


def feed():
    return [as_json(event) for event in reading.page(None, None, 10_000).events]


def standing(site):
    return webhooks.standings(site.service.settings)[0]


def wait_to_stand(site, **wanted):
    wait_until(lambda: wanted.items() <= standing(site).items(), what=f"a webhook with {wanted}")
