"""What is repeated, against a server that answers as it is told to."""

import json
import time
from contextlib import ExitStack
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from handbell_client import HandbellError, Unreachable

from ..support.waiting import free_port
from .support import client_of

HANG_UP = None
STORED = (202, {}, '{"id": "req_1"}')
BAD_GATEWAY = (502, {}, "<h1>Bad gateway</h1>")


def busy(retry_after):
    return 503, {"Retry-After": retry_after}, '{"detail": "away", "code": "unavailable"}'


@pytest.fixture
def answering():
    """Gives a client, and the calls that arrive as (time, body). The last answer repeats."""
    with ExitStack() as stack:

        def start(*answers, **options):
            calls = []

            class Handler(BaseHTTPRequestHandler):
                def do_POST(self):
                    answer = answers[min(len(calls), len(answers) - 1)]
                    body = self.rfile.read(int(self.headers["Content-Length"]))
                    calls.append((time.monotonic(), body))
                    if answer is not HANG_UP:
                        status, headers, text = answer
                        self.send_response_only(status)
                        for header in headers.items():
                            self.send_header(*header)
                        self.end_headers()
                        self.wfile.write(text.encode())

            server = stack.enter_context(HTTPServer(("127.0.0.1", 0), Handler))
            Thread(target=server.serve_forever, args=(0.01,)).start()
            stack.callback(server.shutdown)
            url = f"http://127.0.0.1:{server.server_port}"
            return stack.enter_context(client_of(url, **options)), calls

        yield start


def send(client):
    return client.send("alert", to=[{"room": "ops"}])


def test_every_attempt_has_the_same_body_and_key(answering):
    client, calls = answering(HANG_UP, BAD_GATEWAY, busy("nonsense"), STORED)
    assert send(client) == {"id": "req_1"}
    [body] = {body for _, body in calls}
    assert len(calls) == 4 and json.loads(body)["key"]


def test_it_waits_as_long_as_retry_after_says(answering):
    client, calls = answering(busy("1"), STORED)
    send(client)
    assert calls[1][0] - calls[0][0] >= 1


@pytest.mark.parametrize("form", [str, lambda wait: formatdate(time.time() + wait, usegmt=True)])
def test_a_wait_that_would_pass_the_bound_is_left_to_the_caller(answering, form):
    client, calls = answering(busy(form(3600)))
    with pytest.raises(HandbellError) as raised:
        send(client)
    assert len(calls) == 1 and raised.value.code == "unavailable"
    assert raised.value.retry_after == pytest.approx(3600, abs=60)


def test_it_gives_up_at_the_bound_and_tells_the_key(answering):
    client, calls = answering(HANG_UP, retry_seconds=0.4)
    with pytest.raises(Unreachable) as raised:
        send(client)
    assert len(calls) <= 4
    assert (raised.value.status, raised.value.code) == (None, "unreachable")
    assert raised.value.key == json.loads(calls[0][1])["key"]


@pytest.mark.parametrize("status", [200, 307, 401, 422, 500])
def test_an_answer_that_would_not_change_is_raised_at_once(answering, status):
    client, calls = answering((status, {"Location": "/"}, "<p>Sign in</p>"), STORED)
    with pytest.raises(HandbellError) as raised:
        send(client)
    assert (len(calls), raised.value.status, raised.value.code) == (1, status, "unexpected_answer")


@pytest.mark.parametrize("answer", [HANG_UP, BAD_GATEWAY])
def test_a_resolution_that_may_have_arrived_is_not_repeated(answering, answer):
    client, calls = answering(answer, STORED)
    with pytest.raises(HandbellError):
        client.resolve("dlv_1", "failed")
    assert len(calls) == 1


def test_a_resolution_that_never_left_is_repeated():
    attempts = []
    options = {"retry_seconds": 1, "event_hooks": {"request": [attempts.append]}}
    nobody_listens = f"http://127.0.0.1:{free_port()}"
    with client_of(nobody_listens, **options) as client, pytest.raises(Unreachable):
        client.resolve("dlv_1", "failed")
    assert len(attempts) > 1
