"""Sending callbacks, and signing them the way Twilio does."""

import base64
import hmac
import ipaddress
from collections.abc import Collection, Mapping
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import parse_qs, urlencode, urlsplit

TIMEOUT = 15.0
MOST_RETRIES = 5


class ForbiddenHostError(ValueError):
    """The callback would leave this machine for a host that nobody allowed."""


def sign(auth_token: str, url: str, fields: Mapping[str, str]) -> str:
    """The X-Twilio-Signature of a form posted to `url`."""
    parts = urlsplit(url)
    signed = parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="").geturl()
    signed += "".join(name + fields[name] for name in sorted(fields))
    return base64.b64encode(hmac.digest(auth_token.encode(), signed.encode(), "sha1")).decode()


def retries_asked(url: str) -> int | None:
    """The count in a fragment such as `#rc=3`, if there is one."""
    count = parse_qs(urlsplit(url).fragment).get("rc", [""])[0]
    return min(int(count), MOST_RETRIES) if count.isdecimal() else None


def reroute(url: str, base: str) -> str:
    """The same path and query under another base URL."""
    return base.rstrip("/") + _target(url)


def post(url: str, fields: Mapping[str, str], signature: str, hosts: Collection[str]) -> int:
    """Send one of Twilio's status callbacks, as `post_body` does."""
    headers = {"Content-Type": "application/x-www-form-urlencoded", "X-Twilio-Signature": signature}
    return post_body(url, urlencode(fields).encode(), headers, hosts)


def post_body(url: str, body: bytes, headers: Mapping[str, str], hosts: Collection[str]) -> int:
    """Send one callback and return the HTTP status. Raises OSError if none comes.

    http.client follows neither redirects nor proxy variables, so the host checked is the host used.
    """
    parts = urlsplit(url)
    host = parts.hostname or ""
    if host not in hosts and not _is_loopback(host):
        raise ForbiddenHostError(f"{host} is neither loopback nor named in callback_hosts")
    connect = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    try:
        with closing(connect(host, parts.port, timeout=TIMEOUT)) as connection:
            connection.request("POST", _target(url), body, headers)
            with connection.getresponse() as response:
                response.read()
                return response.status
    except HTTPException as error:
        raise ConnectionError("the callback got no readable answer") from error


def _target(url: str) -> str:
    parts = urlsplit(url)
    return (parts.path or "/") + (f"?{parts.query}" if parts.query else "")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
