"""Kept-alive connections, the framing of answers, and Retry-After."""

import socket
import time
from contextlib import suppress
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from channels.adapter import CallFailed
from channels.conformance.provider import Provider, Reply, hang_up_after
from channels.transport import Response, Transport
from notices.outcome import Kind, Outcome

from ..support.waiting import wait_until

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n3\r\nllo\r\n"


@pytest.fixture
def provider():
    with Provider(Reply(200, b"hello")).listen() as listening:
        yield listening


@pytest.fixture
def post(provider):
    transport = Transport(provider.url)
    return lambda: transport.request("POST", "send", {}, b"words", time.monotonic() + 10)


def outcome_of(call):
    with pytest.raises(CallFailed) as raised:
        call()
    return raised.value.outcome


def test_calls_in_a_row_share_one_connection(provider, post):
    assert [post().body for _ in range(5)] == [b"hello"] * 5
    assert len(provider.connections) == 1


@pytest.mark.parametrize("last_words", [b"", b"HTTP/1.1 408 Request Timeout\r\n\r\n"])
def test_a_connection_that_the_server_gave_up_is_not_used_again(provider, post, last_words):
    post()
    [idle] = provider.connections
    idle.sendall(last_words)
    idle.shutdown(socket.SHUT_RDWR)
    wait_until(lambda: idle.fileno() < 0)
    assert post().body == b"hello"
    assert (len(provider.connections), len(provider.requests)) == (2, 2)


def test_an_idle_connection_is_retired_before_a_server_would_close_it(provider, post):
    post()
    time.sleep(2.05)  # Idleness is the condition, and any call would end it.
    post()
    assert len(provider.connections) == 2
    wait_until(lambda: provider.connections[0].fileno() < 0)


def test_connection_close_is_honoured(provider, post):
    provider.behaviour = Reply(200, b"hello", {"Connection": "close"})
    assert [post().body for _ in range(2)] == [b"hello"] * 2
    assert len(provider.connections) == 2


def test_an_interim_answer_is_passed_over_for_the_real_one(provider, post):
    hints = b"HTTP/1.1 103 Hints\r\nLink: x\r\n\r\n"
    provider.behaviour = hang_up_after(hints + OK + b"Content-Length: 5\r\n\r\nhello")
    assert post() == (200, {"content-length": "5"}, b"hello")
    provider.behaviour = hang_up_after(hints)
    assert outcome_of(post) == Outcome(Kind.UNKNOWN, "connection_lost")


@pytest.mark.parametrize(("path", "value"), [("send", "a\r\nX: b"), ("send HTTP/1.1", "a")])
def test_nothing_can_add_a_line_to_a_requests_head(provider, path, value):
    transport, deadline = Transport(provider.url), time.monotonic() + 5
    outcome = outcome_of(lambda: transport.request("GET", path, {"Key": value}, None, deadline))
    assert outcome == Outcome(Kind.RETRY, "malformed_request")
    assert not provider.connections


@pytest.mark.parametrize("raw", [CHUNKED + b"0\r\n\r\n", OK + b"\r\nhello"])
def test_a_body_may_come_in_chunks_or_end_with_the_connection(provider, post, raw):
    provider.behaviour = hang_up_after(raw)
    assert post().body == b"hello"


@pytest.mark.parametrize("raw", [CHUNKED, OK + b"Content-Length: 6\r\n\r\nhello"])
def test_a_body_that_stops_early_is_unknown(provider, post, raw):
    provider.behaviour = hang_up_after(raw)
    assert outcome_of(post) == Outcome(Kind.UNKNOWN, "connection_lost")


def test_an_endless_body_is_given_up(provider, post):
    def flood(exchange):
        exchange.socket.sendall(OK + b"\r\n")
        with suppress(OSError):
            while True:
                exchange.socket.sendall(bytes(1 << 20))

    provider.behaviour = flood
    assert outcome_of(post).kind is Kind.UNKNOWN


def test_a_header_that_cannot_be_written_sends_nothing(provider):
    headers = {"Authorization": "two\nlines"}
    request = Transport(provider.url).request
    outcome = outcome_of(lambda: request("POST", "send", headers, b"", time.monotonic() + 10))
    assert outcome.kind is Kind.RETRY
    assert not provider.requests


def retry_after(value, **more):
    return Response(429, {"retry-after": value, **more}, b"").retry_after()


@pytest.mark.parametrize(("value", "seconds"), [("2", 2), (" 30 ", 30), ("0.5", 0.5)])
def test_retry_after_may_be_seconds(value, seconds):
    assert retry_after(value) == seconds


@pytest.fixture
def far_from_greenwich(monkeypatch):
    monkeypatch.setenv("TZ", "EAST-9")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    "date",
    ["Sun, 06 Nov 1994 08:50:07 GMT", "Sunday, 06-Nov-94 08:50:07 GMT", "Sun Nov  6 08:50:07 1994"],
)
def test_a_date_is_measured_on_the_providers_own_clock(far_from_greenwich, date):
    assert retry_after(date, date="Sun, 06 Nov 1994 08:49:37 GMT") == 30


def test_a_date_is_measured_on_our_clock_if_the_provider_shows_none():
    assert 500 < retry_after(formatdate(time.time() + 600, usegmt=True)) <= 600


@pytest.mark.parametrize(
    "value", ["", "soon", "-5", "0", "nan", "inf", "1700000000", "Sun, 06 Nov 1994 08:50:07 GMT"]
)
def test_an_unusable_retry_after_gives_no_delay(value):
    assert retry_after(value) is None


DATE_PARTS = ["Sun,", "06", "Nov", "1994", "0", "9" * 20, "08:50:07", "25.61", "GMT", "+9999", ","]
HEADERS = st.text() | st.lists(st.sampled_from(DATE_PARTS), max_size=7).map(" ".join)


@given(HEADERS, HEADERS)
def test_no_header_can_raise_or_give_an_absurd_delay(value, date):
    delay = retry_after(value, date=date)
    assert delay is None or 0 < delay <= 86400
