"""HTTPS on loopback."""

import socket

import pytest

from notices.outcome import Kind, Outcome

from .support import attempt, slack_adapter
from .tls import certificate, slack_over_tls


def test_one_handshake_serves_many_posts(trusted):
    server, adapter = trusted
    assert [adapter.send(attempt()).kind for _ in range(3)] == [Kind.ACCEPTED] * 3
    assert len(set(server.callers)) == 1


def test_a_drop_after_the_handshake_is_unknown(trusted):
    server, adapter = trusted
    assert adapter.send(attempt("hang up")) == Outcome(Kind.UNKNOWN, "connection_lost")
    assert len(server.callers) == 1


@pytest.mark.parametrize(
    ("is_trusted", "options"),
    [(False, {}), (True, {"address": "127.0.0.2"}), (True, {"days": -1})],
    ids=["unknown signer", "another host's", "expired"],
)
def test_a_bad_certificate_means_not_sent(tmp_path, monkeypatch, is_trusted, options):
    pem = certificate(tmp_path, **options)
    if is_trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    with slack_over_tls(pem) as (server, adapter):
        assert adapter.send(attempt()) == Outcome(Kind.RETRY, "tls_failure")
    assert not server.callers


def test_a_handshake_that_never_ends_means_not_sent():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        adapter = slack_adapter(f"https://127.0.0.1:{silent.getsockname()[1]}")
        assert adapter.send(attempt(seconds=0.2)) == Outcome(Kind.RETRY, "connect_timeout")
