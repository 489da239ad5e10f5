"""The commands that begin a mail go together, where the relay offers PIPELINING."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from handbell.standins import SmtpStandIn, Stage
from handbell.standins.faults import Drop, Say
from notices.outcome import Kind

from .relays import adapter_for, send


@contextmanager
def conversation(offer):
    """The relay's end of a connection that is past EHLO, and the send's future."""
    with (
        SmtpStandIn() as template,
        socket.create_server(("127.0.0.1", 0)) as listener,
        ThreadPoolExecutor(1) as threads,
    ):
        sending = threads.submit(send, adapter_for(template, port=listener.getsockname()[1]))
        with listener.accept()[0] as client:
            client.settimeout(10)
            client.sendall(b"220 relay\r\n")
            assert client.recv(1000).startswith(b"EHLO")
            client.sendall(b"250-relay\r\n250 %s\r\n" % offer)
            yield client, sending


@pytest.mark.parametrize(
    ("offer", "verbs"), [(b"PIPELINING", [b"MAIL", b"RCPT", b"DATA"]), (b"DSN", [b"MAIL"])]
)
def test_the_first_write_holds_all_three_commands_only_if_that_is_offered(offer, verbs):
    with conversation(offer) as (client, _):
        assert [line[:4] for line in client.recv(1000).splitlines()] == verbs


def test_nothing_follows_a_refused_recipient_even_if_the_relay_asks_for_the_mail():
    with conversation(b"PIPELINING") as (client, sending):
        client.recv(1000)
        client.sendall(b"250 Ok\r\n550 5.1.1 User unknown\r\n354 Go on\r\n")
        assert sending.result().kind is Kind.REFUSED
        assert client.recv(1000) == b""


@pytest.mark.parametrize("stage", [Stage.MAIL, Stage.RCPT, Stage.DATA, Stage.DOT])
def test_every_fault_has_the_outcome_that_it_has_without_pipelining(stage):
    replies = ("421 4.3.2 Closing", "450 4.2.0 Busy", "550 5.1.1 User unknown", "554 No", "¿what?")

    def outcomes(*extensions):
        with SmtpStandIn() as relay:
            relay.extensions += extensions
            adapter, found = adapter_for(relay), []
            for fault in (Drop(False), *map(Say, replies)):
                relay.fail(stage, fault, times=None)
                found.append(send(adapter))
                relay.heal()
                assert send(adapter).kind is Kind.ACCEPTED
            return found, len(relay.ended)

    assert outcomes("PIPELINING") == outcomes()
