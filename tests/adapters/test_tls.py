"""HTTPS on loopback, directly and through a proxy."""

import select
import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from channels.conformance.provider import Provider, Reply
from channels.transport import basic_auth
from notices.outcome import Kind, Outcome

from .support import attempt, slack_adapter

POSTED = Reply(200, {"ok": True, "ts": "1.000001"})


@pytest.fixture(autouse=True)
def no_proxy_is_inherited(monkeypatch):
    for name in ("https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)


def certificate(folder, address="127.0.0.1", days=1):
    """A self-signed certificate and its key, in one file."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=stand-in")
    span = now - timedelta(days=9), now + timedelta(days=days)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, *span)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))]), False)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    path = folder / "server.pem"
    path.write_bytes(signed.public_bytes(pem) + private)
    return path


class Slack(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.callers.append(self.client_address)
        self.close_connection = b"hang up" in body
        if not self.close_connection:
            self.wfile.write(POSTED.encoded())


@contextmanager
def slack_over_tls(pem):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with ThreadingHTTPServer(("127.0.0.1", 0), Slack) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.callers = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server, slack_adapter(f"https://127.0.0.1:{server.server_port}/{pem.parent.name}")
        finally:
            server.shutdown()


@pytest.fixture
def trusted(tmp_path, monkeypatch):
    pem = certificate(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    with slack_over_tls(pem) as both:
        yield both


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


def tunnel_to(port):
    def behave(exchange):
        with socket.create_connection(("127.0.0.1", port)) as far, suppress(OSError):
            exchange.socket.sendall(b"HTTP/1.1 200 Connected\r\n\r\n")
            other = {far: exchange.socket, exchange.socket: far}
            while not exchange.closing.is_set():
                for end in select.select(list(other), [], [], 0.05)[0]:
                    other[end].sendall(end.recv(65536))

    return behave


def test_https_goes_through_the_proxy_which_never_sees_the_token(trusted, monkeypatch):
    server, adapter = trusted
    with Provider(tunnel_to(server.server_port)).listen() as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"http://ada:p%40ss@127.0.0.1:{proxy.port}")
        assert adapter.send(attempt()).kind is Kind.ACCEPTED
    [connect] = proxy.requests
    assert connect.target == f"127.0.0.1:{server.server_port}"
    assert connect.headers["Proxy-Authorization"] == basic_auth("ada", "p@ss")
    assert "Bearer" not in connect.quoted()


def test_a_proxy_that_refuses_means_not_sent_and_no_proxy_avoids_it(trusted, monkeypatch):
    server, adapter = trusted
    with Provider(Reply(502)).listen() as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        assert adapter.send(attempt()) == Outcome(Kind.RETRY, "connection_failed")
        assert not server.callers
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        assert adapter.send(attempt()).kind is Kind.ACCEPTED
