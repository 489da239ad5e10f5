"""A Slack that speaks HTTPS on loopback."""

import ssl
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from channels.conformance.provider import Reply

from .support import slack_adapter

POSTED = Reply(200, {"ok": True, "ts": "1.000001"})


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
