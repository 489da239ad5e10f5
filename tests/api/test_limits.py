"""The size of a call, and the time that it may take to arrive."""

import json
import select
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import psycopg2
import pytest

from notices.documents import MAX_BYTES

from ..support.site import Site, request
from .support import answer, connect, head, problem, served

KIB = 1024
SUBMIT = "POST /v1/requests"


def call(api, raw):
    with connect(api.site) as connection:
        connection.sendall(raw)
        return answer(connection)


def in_crumbs(body):
    return b"".join(b"1\r\n%c\r\n" % byte for byte in body) + b"0\r\n\r\n"


def rest_of(connection):
    received = b""
    with suppress(ConnectionResetError):
        while more := connection.recv(64 * KIB):
            received += more
    return received


def test_the_request_line_and_headers_may_reach_64_kib_in_each_call(api):
    def of_size(size):
        padding = size - len(head("GET /healthz", None, "X: "))
        return head("GET /healthz", None, "X: " + "a" * padding)

    with connect(api.site) as connection:
        for size, status in ((64 * KIB, 200), (64 * KIB, 200), (64 * KIB + 1, 431)):
            connection.sendall(of_size(size))
            assert answer(connection)[0] == status


@pytest.mark.parametrize(
    ("raw", "status", "cause"),
    [
        (b"GET /healthz HTTP/1.1\r\nX: " + b"a" * MAX_BYTES, 431, "64 KiB"),
        (b"GET /" + b"a" * MAX_BYTES, 431, "64 KiB"),
        (b"\r\n" * MAX_BYTES, 431, "64 KiB"),
        (head("POST /sign-in", None, "Transfer-Encoding: chunked") + b"0\r\nX: " + b"a" * MAX_BYTES,
         431, "64 KiB"),
        (head("GET /healthz", None, *["X: a"] * 200), 431, "200 headers"),
        (head("GET /healthz?" + "a&" * 1000), 414, "1,000 parameters"),
        (head("POST /hooks/twilio", None, "Transfer-Encoding: chunked") + in_crumbs(b"a" * 9000),
         413, "too many pieces"),
        (b"hello\r\n\r\n", 400, "not valid HTTP"),
    ],
    ids=["header", "address", "blank", "trailer", "headers", "parameters", "crumbs", "nonsense"],
)  # fmt: skip
def test_a_call_past_a_limit_is_refused_by_name_before_it_ends(api, raw, status, cause):
    got, detail = call(api, raw)
    assert got == status and cause in detail


def test_a_caller_with_a_key_may_send_its_body_in_pieces_of_any_size(api):
    body = json.dumps(request()).ljust(100 * KIB).encode()
    raw = head(SUBMIT, api.acme, "Transfer-Encoding: chunked") + in_crumbs(body)
    assert call(api, raw)[0] == 202


def test_calls_sent_far_ahead_are_answered_up_to_a_point_and_then_the_connection_closes(api):
    with connect(api.site) as connection:
        connection.sendall(head("GET /healthz") * 200)
        answers = rest_of(connection)
    assert answers.count(b"HTTP/1.1 ") == answers.count(b"HTTP/1.1 200") == 33
    assert answers.count(b"connection: close") == 1


def test_a_form_is_limited_in_size_and_in_fields(api):
    def post(path, content):
        return api.nobody.post(path, content=content)

    fields = "&".join(["a=b"] * 100)
    for form in ("a" * 32 * KIB, fields):
        problem(post("/hooks/twilio", form), 403)
    assert "32 KiB" in problem(post("/hooks/twilio", "a" * (32 * KIB + 1)), 413)
    assert "100 fields" in problem(post("/hooks/twilio", fields + "&a=b"), 413)
    assert post("/sign-in", fields).status_code == 401
    for form, cause in (("a" * (16 * KIB + 1), "16 KiB"), (fields + "&a=b", "100 fields")):
        response = post("/sign-in", form)
        assert response.status_code == 413 and cause in response.text


def test_a_call_must_arrive_in_time_however_it_drips(embedded):
    def drip(start, drop):
        with connect(embedded) as connection:
            connection.sendall(start)
            for _ in range(100):
                if select.select([connection], [], [], 0.2)[0]:
                    return rest_of(connection)
                connection.sendall(drop)
        return b"still open"

    length = "Content-Length: 9999"
    with served(embedded, upload_seconds=1) as api, ThreadPoolExecutor(8) as pool:
        late = [
            pool.submit(drip, b"GET /healthz HTTP/1.1\r\nX: ", b"a"),
            pool.submit(drip, b"", b"\r\n"),
            pool.submit(
                drip, head(SUBMIT, api.acme, length) + json.dumps(request()).encode(), b" "
            ),
            pool.submit(drip, head(SUBMIT, api.acme, length), b""),
            pool.submit(drip, head("POST /hooks/twilio", None, length), b"a"),
            pool.submit(drip, head("POST /sign-in", None, length), b"a"),
        ]
        silent = pool.submit(drip, b"", b"")
        refused_at_once = pool.submit(drip, head(SUBMIT, None, length), b" ")
        for one in late:
            assert one.result().startswith(b"HTTP/1.1 408") and b"time limit" in one.result()
        assert silent.result() == b""
        assert refused_at_once.result().count(b"HTTP/1.1 ") == 1
    assert embedded.sql("SELECT id FROM requests") == []


def test_time_spent_waiting_for_the_database_does_not_count_against_an_upload(tmp_path, postgres):
    with (
        Site(tmp_path, postgres.new_database()) as site,
        served(site, upload_seconds=1) as api,
        ThreadPoolExecutor(1) as pool,
    ):
        with closing(psycopg2.connect(site.database_url)) as other:
            other.cursor().execute("LOCK TABLE api_keys")
            body = json.dumps(request()).ljust(MAX_BYTES)
            waiting = pool.submit(api.acme.post, "/v1/requests", content=body)
            for _ in range(2):
                with connect(site) as silent:
                    assert rest_of(silent) == b""  # The time limit has passed.
        assert waiting.result().status_code == 202


def test_stalled_large_uploads_wait_their_turn_and_hold_up_no_other_call(api):
    body = json.dumps(request()).ljust(MAX_BYTES).encode()
    asking = head(SUBMIT, api.acme, f"Content-Length: {MAX_BYTES}", "Expect: 100-continue")
    with ExitStack() as stack:
        *reading, waiting = [stack.enter_context(connect(api.site)) for _ in range(17)]
        for connection in reading:
            connection.sendall(asking)
            assert connection.recv(100).startswith(b"HTTP/1.1 100")
        waiting.sendall(asking)
        api.acme.submit()
        assert api.globex.post("/v1/requests", content=body).status_code == 202
        assert not select.select([waiting], [], [], 0)[0]

        reading[0].close()
        assert waiting.recv(100).startswith(b"HTTP/1.1 100")
        waiting.sendall(body)
        assert answer(waiting)[0] == 202
