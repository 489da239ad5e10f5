"""A provider's host with several addresses, of which some are dead."""

import select
import socket
import threading
import time
from contextlib import ExitStack

import pytest

from channels.adapter import CallFailed
from channels.conformance.provider import Provider, Reply
from channels.transport import Transport
from notices.outcome import Kind, Outcome

from ..support.waiting import wait_until
from .tls import certificate, slack_over_tls

HELLO = Reply(200, b"hello", {"Connection": "close"})  # So that each call connects afresh.


class Host:
    """Its addresses are real loopback sockets. Only DNS, which a test cannot run, is replaced."""

    def __init__(self, stack):
        self.ports, self.look_ups = [], 0
        self.dns_answers = threading.Event()
        self.dns_answers.set()
        self._stack = stack

    def add_live(self):
        provider = self._stack.enter_context(Provider(HELLO).listen())
        self.ports.append(provider.port)
        return provider

    def add_refusing(self):
        self.ports.append(self._stack.enter_context(Provider(HELLO)).port)

    def add_mute(self, backlog=128):
        """It takes connections, and never says a word."""
        listener = socket.create_server(("127.0.0.1", 0), backlog=backlog)
        self.ports.append(listener.getsockname()[1])
        return self._stack.enter_context(listener)

    def add_dead(self):
        """Its backlog is full, so the kernel drops further attempts without an answer."""
        listener = self.add_mute(backlog=0)
        while True:
            filler = self._stack.enter_context(socket.socket())
            filler.setblocking(False)
            filler.connect_ex(listener.getsockname())
            if not select.select([], [filler], [], 0.1)[1]:
                filler.close()
                return listener

    def look_up(self, *arguments, **options):
        self.look_ups += 1
        self.dns_answers.wait()
        return [
            (socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", port)) for port in self.ports
        ]


@pytest.fixture
def host(monkeypatch):
    with ExitStack() as stack:
        host = Host(stack)
        monkeypatch.setattr(socket, "getaddrinfo", host.look_up)
        yield host
        host.dns_answers.set()


def call(transport, seconds=10):
    try:
        return transport.request("POST", "send", {}, b"words", time.monotonic() + seconds).status
    except CallFailed as failure:
        return failure.outcome


def has_a_caller(listener):
    return bool(select.select([listener], [], [], 0)[0])


def empty(listener):
    while has_a_caller(listener):
        listener.accept()[0].close()


def test_dead_addresses_are_passed_over_and_later_calls_do_not_try_them_first(host):
    dead = host.add_dead()
    host.add_refusing()
    host.add_dead()
    live, transport = host.add_live(), Transport("http://localhost")
    assert call(transport) == 200
    empty(dead)  # From now on an attempt on it would show.
    assert [call(transport) for _ in range(3)] == [200] * 3
    assert (len(live.requests), has_a_caller(dead)) == (4, False)


def test_an_address_that_was_dead_is_used_again_when_the_others_fail(host):
    first, second = Provider(HELLO), Provider(HELLO).listen()
    host.ports += [first.port, second.port]
    transport = Transport("http://localhost")
    with first:
        with second:
            assert call(transport) == 200
        first.listen()
        assert call(transport) == 200
    assert (len(first.requests), len(second.requests)) == (1, 1)


def test_an_address_that_never_finishes_the_handshake_is_passed_over(host, tmp_path, monkeypatch):
    pem = certificate(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    host.add_mute()
    with slack_over_tls(pem) as (server, _):
        host.ports.append(server.server_port)
        transport = Transport("https://127.0.0.1")
        assert call(transport, seconds=3) == 200
    assert len(server.callers) == 1


def test_an_address_that_swallowed_a_request_gets_no_second_and_is_then_avoided(host):
    host.add_mute()
    live, transport = host.add_live(), Transport("http://localhost")
    assert call(transport, seconds=0.5) == Outcome(Kind.UNKNOWN, "timeout")
    assert not live.requests
    assert call(transport, seconds=3) == 200


def test_a_call_that_gives_up_leaves_nothing_connecting(host):
    for _ in range(8):
        host.add_dead()
    before = set(threading.enumerate())
    assert call(Transport("http://localhost"), 1) == Outcome(Kind.RETRY, "connect_timeout")
    wait_until(lambda: set(threading.enumerate()) <= before, 2, "its threads to end")


def test_calls_share_one_look_up_while_dns_hangs_and_go_on_when_it_answers(host):
    live, transport = host.add_live(), Transport("http://localhost")
    host.dns_answers.clear()
    assert {call(transport, 0.05) for _ in range(5)} == {Outcome(Kind.RETRY, "connect_timeout")}
    assert wait_until(lambda: host.look_ups) == 1
    host.dns_answers.set()
    assert call(transport) == 200
    assert len(live.connections) == 1
