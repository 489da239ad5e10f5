"""Twilio's word on a message after it took it: signed callbacks, and polled statuses."""

import hmac
import ipaddress
import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlencode, urlsplit

from notices.outcome import Report
from notices.status import Status

CALLBACK_PATH = "/hooks/twilio"
# Unless the fragment asks for more, Twilio gives up on a callback after one 5xx or slow answer.
_RETRY_POLICY = "#rc=5&rp=ct,rt,5xx"

# Any of these proves that Twilio took the message.
_STATUS_OF = {
    **dict.fromkeys(("accepted", "scheduled", "queued", "sending", "sent"), Status.SENT),
    **dict.fromkeys(("delivered", "read"), Status.DELIVERED),
    **dict.fromkeys(("undelivered", "failed", "canceled"), Status.FAILED),
}
# The account is suspended or over a cap, or the sender is unregistered: more will fail alike.
_SENDERS_FAULTS = {"30002", "30023", "30027", "30032", "30034", "30035", "30454", "63038"}


def why_unreachable(public_url: str, api_url: str) -> str | None:
    """A stand-in for Twilio may call a local address. Twilio itself cannot."""
    host = urlsplit(public_url).hostname or ""
    if "_" in host:
        return "it refuses a host name with an underscore"
    if _is_local(host) and not _is_local(urlsplit(api_url).hostname or ""):
        return "its host is not on the internet"
    return None


def _is_local(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".internal"))


def callback_url(public_url: str, attempt: str) -> str:
    query = urlencode({"attempt": attempt})
    return f"{public_url.rstrip('/')}{CALLBACK_PATH}?{query}{_RETRY_POLICY}"


def signature(token: str, url: str, fields: Iterable[tuple[str, str]]) -> str:
    signed = url + "".join(name + value for name, value in sorted(set(fields)))
    return b64encode(hmac.digest(token.encode(), signed.encode(), "sha1")).decode()


def is_signed(
    token: str,
    public_url: str,
    query: str,
    fields: list[tuple[str, str]],
    given: str,
    path: str = CALLBACK_PATH,
) -> bool:
    """Checks against the configured address: a proxy's headers are anybody's to write."""
    base = urlsplit(public_url.rstrip("/"))
    bare = base.netloc.rpartition(":")[0] if base.port else base.netloc
    port = base.port or (443 if base.scheme == "https" else 80)
    # Twilio signs sometimes with the port and sometimes without.
    urls = [
        base._replace(netloc=host, path=base.path + path, query=query).geturl()
        for host in (bare, f"{bare}:{port}")
    ]
    expected = [signature(token, url, fields).encode() for url in urls]
    return any(hmac.compare_digest(one, given.encode(errors="replace")) for one in expected)


def from_callback(form: Mapping[str, str]) -> Report | None:
    return report(form.get("MessageSid"), form.get("MessageStatus"), form.get("ErrorCode"))


def report(sid: Any, status: Any, code: Any) -> Report | None:
    if not is_sid(sid) or not isinstance(status, str) or not re.fullmatch(r"[a-z_]{1,30}", status):
        return None
    moves_to = _STATUS_OF.get(status)
    cause = error_code(code) or (status if moves_to is Status.FAILED else None)
    return Report(
        identity=f"{sid}:{status}",
        kind=status,
        status=moves_to,
        code=cause,
        reference=sid,
        blames_sender=cause in _SENDERS_FAULTS,
    )


def is_sid(given: Any) -> bool:
    return isinstance(given, str) and bool(re.fullmatch(r"[A-Z]{2}[A-Za-z0-9]{1,64}", given))


def error_code(given: Any) -> str | None:
    """Twilio's codes have five digits, so no prose or phone number passes for one."""
    return str(given) if re.fullmatch(r"[0-9]{5}", str(given)) else None
