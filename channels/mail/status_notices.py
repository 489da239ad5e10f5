"""Reports that come as mail: bounce and delivery notices (RFC 3464), and complaints (RFC 5965).

Anyone can mail one. The standard parser would follow every part of the quoted mail to any
depth, so it is given only headers here, and the few parts that matter are cut out by hand.
"""

import re
from collections.abc import Iterator
from email.message import Message
from email.parser import BytesHeaderParser
from typing import cast

from channels.hook import COMPLAINT, Heard
from channels.mail import bounces, mailboxes
from channels.mail.reports import FAILED, attempt_in, heard, is_complaint

# The verdict and the quoted mail's headers come first. The rest is that mail's body.
_READ_BYTES = 256 * 1024
_MAX_DEPTH = 2  # Some gateways wrap the report in one more multipart.
_MAX_PARTS = 10
_MAX_RECIPIENTS = 100

_STATUS_TYPES = ("message/delivery-status", "message/global-delivery-status")
_FEEDBACK_TYPES = ("message/feedback-report",)
_QUOTED_TYPES = (
    "message/rfc822",
    "text/rfc822-headers",
    "message/global",
    "message/global-headers",
)
# A mail to an alias has several fates. It has failed only if it has no better one.
_BEST_FIRST = ("delivered", "relayed", "expanded", "delayed", FAILED)
_BOUNDARY = re.compile(r'boundary\s*=\s*(?:"([ !#-~]{1,200})"|([!#-:<-~]{1,200}))', re.IGNORECASE)


def read(raw: bytes) -> Heard:
    parts = list(_parts(raw[:_READ_BYTES].replace(b"\r\n", b"\n"), _MAX_DEPTH))
    quoted = _parsed(_content(parts, _QUOTED_TYPES))
    message_id = _field(quoted, "Message-ID")
    if status := _content(parts, _STATUS_TYPES):
        return _from_status(status, message_id, _field(quoted, "To"))
    if feedback := _content(parts, _FEEDBACK_TYPES):
        fields = _parsed(feedback)
        attempt = attempt_in(_field(fields, "Original-Envelope-Id"), message_id)
        return heard(attempt, COMPLAINT if is_complaint(_word(fields, "Feedback-Type")) else None)
    return Heard()


def _from_status(status: bytes, message_id: str, to: str) -> Heard:
    blocks = [_parsed(block.strip()) for block in status.split(b"\n\n", _MAX_RECIPIENTS)]
    attempt = attempt_in(_field(blocks[0], "Original-Envelope-Id"), message_id)
    by_action = {_word(block, "Action"): block for block in blocks}
    action = next((action for action in _BEST_FIRST if action in by_action), None)
    if action != FAILED:
        return heard(attempt, action)
    failure = by_action[FAILED]
    code = bounces.code_for(_field(failure, "Status"), _field(failure, "Diagnostic-Code"))
    addressed = to or _field(failure, "Original-Recipient")
    if mailboxes.are_different(_field(failure, "Final-Recipient"), addressed):
        code = mailboxes.doubted(code)
    return heard(attempt, FAILED, code)


def _parts(raw: bytes, depth: int) -> Iterator[Message]:
    """A quoted mail is one part: a report inside it is not this mail's."""
    message = _parsed(raw)
    if message.get_content_maintype() != "multipart":
        yield message
    elif depth and (boundary := _BOUNDARY.search(_field(message, "Content-Type"))):
        delimiter = re.escape((boundary[1] or boundary[2]).encode())
        pieces = re.split(rb"\n--%b(?:--)?[ \t]*(?:\n|\Z)" % delimiter, raw, maxsplit=_MAX_PARTS)
        for piece in pieces[1:]:
            yield from _parts(piece, depth - 1)


def _content(parts: list[Message], types: tuple[str, ...]) -> bytes:
    for part in parts:
        if part.get_content_type() in types:
            return cast(bytes, part.get_payload(decode=True)).replace(b"\r\n", b"\n").strip()
    return b""


def _parsed(raw: bytes) -> Message:
    return BytesHeaderParser().parsebytes(raw)


def _field(fields: Message, name: str) -> str:
    return str(fields.get(name, ""))


def _word(fields: Message, name: str) -> str:
    """Without the comment that may follow it."""
    return _field(fields, name).partition("(")[0].strip().lower()
