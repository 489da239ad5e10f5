"""A proxy on loopback that ends TLS and passes requests on in plain HTTP."""

import ssl
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from ..adapters.tls import certificate


class _Forward(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        if self.server.tells:
            headers["x-forwarded-proto"] = "https"
        else:
            del headers["host"]
        with closing(HTTPConnection("127.0.0.1", self.server.behind, timeout=30)) as upstream:
            upstream.request(self.command, self.path, body, headers)
            answer = upstream.getresponse()
            self.send_response_only(answer.status)
            for name, value in answer.getheaders():
                self.send_header(name, value)
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(answer.read())

    do_POST = do_GET


@contextmanager
def tls_proxy(site, tells):
    """Gives its URL. Unless it `tells`, it hides both the host and the scheme from the site."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate(site.folder))
    with ThreadingHTTPServer(("127.0.0.1", 0), _Forward) as server:
        server.socket = context.wrap_socket(
            server.socket, server_side=True, do_handshake_on_connect=False
        )
        server.behind, server.tells = site.http_port, tells
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"https://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
