"""The proxy that HTTPS_PROXY names: when it applies, and how to open a tunnel through it."""

import re
import socket
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import ip_address, ip_network
from urllib.parse import unquote_to_bytes, urlsplit

from channels.adapter import NothingWritten
from channels.dialer import seconds_left
from notices.errors import SetupError
from notices.outcome import Kind, Outcome
from notices.secret import variable

_OTHER_KINDS = ("https", "socks", "socks4", "socks4a", "socks5", "socks5h")
_MAX_ANSWER_BYTES = 64 * 1024


@dataclass(frozen=True)
class Proxy:
    host: str
    port: int
    login: bytes | None = field(repr=False)  # USER:PASSWORD

    def open_tunnel(self, connection: socket.socket, host: str, port: int, deadline: float) -> None:
        target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        lines = [f"CONNECT {target} HTTP/1.1", f"Host: {target}"]
        if self.login:
            lines.append(f"Proxy-Authorization: Basic {b64encode(self.login).decode()}")
        connection.settimeout(seconds_left(deadline))
        connection.sendall("\r\n".join([*lines, "", ""]).encode())

        status = _read_status(connection, deadline)
        if status == 407:  # Like a revoked token, this will not pass until someone acts.
            raise NothingWritten(Outcome(Kind.BLOCKED, "proxy_login_refused"))
        if status >= 500:
            raise ConnectionError  # The proxy could not reach the provider.
        if not 200 <= status < 300:
            raise NothingWritten(Outcome(Kind.RETRY, "proxy_refused"))


def _read_status(connection: socket.socket, deadline: float) -> int:
    head = bytearray()
    while not head.endswith((b"\n\r\n", b"\n\n")):
        connection.settimeout(seconds_left(deadline))
        byte = connection.recv(1)  # No more, since what follows the head belongs to the tunnel.
        if not byte or len(head) > _MAX_ANSWER_BYTES:
            raise ConnectionError
        head += byte
    status = re.match(rb"HTTP/1\.[01] (\d{3})\s", head)
    if not status:
        raise ConnectionError
    return int(status[1])


def proxy_for(url: str, environment: Mapping[str, str]) -> Proxy | None:
    """Raises SetupError if calls to `url` should go through a proxy that cannot be used."""
    name = _spelling("HTTPS_PROXY", environment)
    given, target = variable(name, environment), urlsplit(url)
    if not given or target.scheme == "http":
        return None
    exceptions = variable(_spelling("NO_PROXY", environment), environment).lower()
    host = (target.hostname or "").removesuffix(".")
    for entry in exceptions.replace(",", " ").split():
        if _covers(entry, host, target.port or 443):
            return None
    return _parse(name, given)


def _spelling(name: str, environment: Mapping[str, str]) -> str:
    """As for curl and Python, the lower-case variable wins."""
    return name.lower() if name.lower() in environment else name


def _covers(entry: str, host: str, port: int) -> bool:
    """Whether one entry of NO_PROXY is this host, its domain or its network."""
    if with_port := re.fullmatch(r"(\[.*\]|[^:]*):([0-9]+)", entry):
        return with_port[2] == str(port) and _covers(with_port[1], host, port)
    if entry == "*":
        return True
    try:
        address = ip_address(host)
    except ValueError:
        domain = entry.removeprefix("*").strip(".")
        return bool(domain) and (host == domain or host.endswith(f".{domain}"))
    try:
        return address in ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        return False


def _parse(name: str, given: str) -> Proxy:
    # No message quotes the value: a mistake can put the password in any part of it.
    malformed = SetupError(
        f"{name} must look like http://USER:PASSWORD@HOST:PORT, with odd characters percent-encoded"
    )
    try:
        url = urlsplit(given if "://" in given else f"http://{given}")
        port = url.port
        login = unquote_to_bytes(f"{url.username or ''}:{url.password or ''}")
    except ValueError:
        raise malformed from None
    if url.scheme in _OTHER_KINDS:
        raise SetupError(
            f"{name} is a {url.scheme}:// proxy, which Handbell cannot use; "
            "name an http:// one, or list the provider's host in NO_PROXY"
        )
    host = url.hostname or ""
    has_more = url.path not in ("", "/") or url.query or url.fragment
    if url.scheme != "http" or not re.fullmatch(r"[\w.:%-]+", host) or port == 0 or has_more:
        raise malformed
    return Proxy(host, port or 80, None if login == b":" else login)
