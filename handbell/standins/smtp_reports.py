"""The stand-in relay's bounces and delivery notices (RFC 3464), posted to a hook."""

import logging
import queue
import re
import threading
import time
from base64 import b64encode
from collections.abc import Collection
from email.utils import formatdate
from typing import NamedTuple

from . import callbacks
from .smtp_session import ReceivedMail

log = logging.getLogger(__name__)

_TRIES = 5
_RETRY_SECONDS = 1.0


class Posted(NamedTuple):
    mail: ReceivedMail
    action: str  # "failed" or "delivered"
    status: int | None  # The hook's answer, if one came.


class _Due(NamedTuple):
    at: float
    mail: ReceivedMail
    action: str
    tries_left: int


class Reporter:
    """Bounces an address that starts `bounce`. Confirms any other, if NOTIFY asked for that."""

    def __init__(self, url: str | None, secret: str, hosts: Collection[str]) -> None:
        # These may be changed at any time. Without a URL nothing is posted.
        self.url, self.secret = url, secret
        self.delay = 0.0
        self.confirms = True

        self.posted: list[Posted] = []
        self._hosts = hosts
        self._waiting: queue.SimpleQueue[_Due | None] = queue.SimpleQueue()
        self._stopping = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._run, name="stand-in", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()
        self._waiting.put(None)

    def follow(self, mail: ReceivedMail) -> None:
        bounces = mail.recipient.lower().startswith("bounce")
        is_confirmed = self.confirms and "SUCCESS" in mail.options.get("NOTIFY", "")
        if self.url and (bounces or is_confirmed):
            action = "failed" if bounces else "delivered"
            self._waiting.put(_Due(time.monotonic() + self.delay, mail, action, _TRIES))

    def _run(self) -> None:
        while (due := self._waiting.get()) and not self._stopping.wait(due.at - time.monotonic()):
            status = self._post(notice(due.mail, due.action))
            self.posted.append(Posted(due.mail, due.action, status))
            if (status is None or status >= 500) and due.tries_left > 1:
                later = time.monotonic() + _RETRY_SECONDS
                self._waiting.put(due._replace(at=later, tries_left=due.tries_left - 1))

    def _post(self, body: bytes) -> int | None:
        login = b64encode(f"relay:{self.secret}".encode()).decode()
        headers = {"Content-Type": "message/rfc822", "Authorization": f"Basic {login}"}
        try:
            return callbacks.post_body(self.url or "", body, headers, self._hosts)
        except callbacks.ForbiddenHostError as error:
            log.warning("the stand-in relay posted no report: %s", error)
        except OSError:
            pass
        return None


def notice(mail: ReceivedMail, action: str) -> bytes:
    """The report of a mail that has `failed` or was `delivered`."""
    envelope_id = re.sub(
        r"\+([0-9A-F]{2})", lambda found: chr(int(found[1], 16)), mail.options.get("ENVID", "")
    )
    boundary = f"report-{mail.queue_id}"
    lines = [
        "From: Mail Delivery System <MAILER-DAEMON@stand-in.test>",
        f"To: {mail.sender}",
        f"Date: {formatdate()}",
        f"Message-ID: <{mail.queue_id}.{action}@stand-in.test>",
        f"Subject: Delivery report: {action}",
        "Auto-Submitted: auto-replied",
        "MIME-Version: 1.0",
        f'Content-Type: multipart/report; report-type=delivery-status; boundary="{boundary}"',
        "",
        f"--{boundary}",
        "Content-Type: text/plain",
        "",
        "The mailbox does not exist." if action == "failed" else "The mail was delivered.",
        f"--{boundary}",
        "Content-Type: message/delivery-status",
        "",
        "Reporting-MTA: dns; stand-in.test",
        *([f"Original-Envelope-Id: {envelope_id}"] if envelope_id else []),
        "",
        f"Final-Recipient: rfc822; {mail.recipient}",
        f"Action: {action}",
        f"Status: {'5.1.1' if action == 'failed' else '2.0.0'}",
        "",
        f"--{boundary}",
        "Content-Type: text/rfc822-headers",
        "",
        "",
    ]
    return "\r\n".join(lines).encode() + mail.head + f"\r\n--{boundary}--\r\n".encode()
