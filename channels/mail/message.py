"""Writes a mail as the bytes that a relay is given."""

import re
import time
from base64 import encodebytes
from binascii import b2a_qp
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from email.utils import format_datetime
from functools import lru_cache

from channels.adapter import Mail
from channels.mail.addresses import Mailbox
from channels.mail.headers import (
    FOLD,
    disposition,
    mailbox,
    one_click_unsubscribe,
    subject,
    verbatim,
)
from notices.attachments import MEDIA_PARAMETER, MEDIA_TYPE
from notices.words import Attachment

# These may not be sent in base64, and nothing else keeps every byte.
_CONTAINERS = ("message/", "multipart/")


def compose(
    mail: Mail,
    *,
    attempt: str,
    sender: Mailbox,
    to: str,
    reply_to: str | None,
    headers: Mapping[str, str],
) -> bytes:
    """Seven-bit lines that end in CRLF. Leading dots are not yet doubled."""
    lines = [
        verbatim("Date", _date(int(time.time()))),
        mailbox("From", mail.from_name or sender.name, sender.address),
        mailbox("To", mail.to_name, to),
        subject(mail.subject),
        verbatim("Message-ID", f"<{attempt}@{sender.address.rpartition('@')[2]}>"),
        "Auto-Submitted: auto-generated",
    ]
    if replies_go_to := mail.reply_to or reply_to:
        lines.append(verbatim("Reply-To", replies_go_to))
    if mail.unsubscribe_url:
        lines += one_click_unsubscribe(mail.unsubscribe_url)
    lines += [verbatim(name, value) for name, value in headers.items()]
    content = _multipart("alternative", [_text("plain", mail.text), _text("html", mail.html)])
    if mail.attachments:
        content = _multipart("mixed", [content, *map(_attached, mail.attachments)])
    return "\r\n".join([*lines, "MIME-Version: 1.0", content]).encode("ascii")


@lru_cache(maxsize=1)
def _date(second: int) -> str:
    return format_datetime(datetime.fromtimestamp(second, UTC))


def _multipart(subtype: str, parts: Sequence[str]) -> str:
    boundary = f"=_{subtype}"  # Neither quoted-printable nor base64 can hold "=_".
    heading = f'Content-Type: multipart/{subtype}; boundary="{boundary}"\r\n\r\n'
    return (
        heading + "".join(f"--{boundary}\r\n{part}\r\n" for part in parts) + f"--{boundary}--\r\n"
    )


def _text(subtype: str, text: str) -> str:
    encoded = b2a_qp(text.replace("\r\n", "\n").replace("\r", "\n").encode())
    lines = [
        f"Content-Type: text/{subtype}; charset=utf-8",
        "Content-Transfer-Encoding: quoted-printable",
    ]
    return _part(lines, encoded)


def _attached(attachment: Attachment) -> str:
    lines = [
        f"Content-Type: {_content_type(attachment.content_type)}",
        "Content-Transfer-Encoding: base64",
        disposition(attachment.filename),
    ]
    return _part(lines, encodebytes(attachment.content))


def _part(header_lines: Sequence[str], encoded: bytes) -> str:
    return "\r\n".join([*header_lines, "", encoded.decode("ascii").replace("\n", "\r\n")])


def _content_type(given: str) -> str:
    """Keeps the plain parameters, such as a text's `charset` and an invitation's `method`."""
    media_type, *parameters = (piece.strip() for piece in given.split(";"))
    if not re.fullmatch(MEDIA_TYPE, media_type) or media_type.lower().startswith(_CONTAINERS):
        return "application/octet-stream"
    plain = re.compile(MEDIA_PARAMETER)
    return f";{FOLD}".join([media_type, *filter(plain.fullmatch, parameters)])
