"""What a relay's reply means for the mail.

The first digit misleads: relays refuse a whole account with a 5xx and a login with a 4xx, and some
faults differ only in their wording. So the wording is read here, and goes no further.
"""

import re
from enum import Enum, auto
from typing import NamedTuple

from channels.mail import mailboxes
from notices.outcome import Kind, Outcome

NONSENSE = "unrecognised_answer"


class Step(Enum):
    """What the relay was answering."""

    GREETING = auto()  # The new connection, or EHLO.
    STARTTLS = auto()
    LOGIN = auto()
    SENDER = auto()
    RECIPIENT = auto()
    DATA = auto()
    DOT = auto()


class Reply(NamedTuple):
    number: int
    lines: tuple[str, ...]  # Without the number. They may quote addresses, so never log them.

    @property
    def status(self) -> str | None:
        """The enhanced status code of RFC 3463, such as 5.1.1."""
        found = re.match(rf"{self.number // 100}\.[0-9]\.[0-9]{{1,3}}(?!\S)", self.lines[0])
        return found[0] if found else None


class Envelope(NamedTuple):
    sender: str
    recipient: str


class _Sign(NamedTuple):
    """Any one of these shows the fault."""

    wording: str
    statuses: tuple[str, ...] = ()
    numbers: tuple[int, ...] = ()

    def is_in(self, reply: Reply, wording: str) -> bool:
        return (
            reply.number in self.numbers
            or reply.status in self.statuses
            or re.search(self.wording, wording) is not None
        )


_SENDER_REJECTED = r"sender (address )?(rejected|refused|denied|verify failed)"
# Faults that every mail would meet. They come at any step: Postfix, for one, says nothing against
# the sender until it has heard the recipient, and SES not until the dot.
_CONNECTION_FAULTS = {
    "tls_required": _Sign(r"must issue a starttls|(tls|encryption) (is )?required", (), (538,)),
    "login_required": _Sign(
        r"authentication (is )?required|not authenticated", ("5.7.8", "5.7.57"), (530, 534, 535)
    ),
    "quota_exceeded": _Sign(
        r"(daily|monthly) (\w+ ){0,2}(quota|limit)|sending (quota|limit)|credits exceeded"
        r"|submissionquotaexceeded",
        ("5.4.5",),
    ),
    "sender_refused": _Sign(
        rf"{_SENDER_REJECTED}|sender identity|sendasdenied"
        r"|(sender|address|domain) (is )?(not |un)verified|unverified sender"
        r"|not (allowed|authorized) to send(?! (\w+ )?to )",
        ("4.1.7", "4.1.8", "5.1.7", "5.1.8", "5.7.60"),
    ),
    "account_refused": _Sign(
        r"client host rejected|helo command rejected|sending (is )?(paused|suspended)"
        r"|not authorized to perform|configuration set .{0,80}does not exist"
    ),
}
_THROTTLING = _Sign(
    r"throttl|rate.?limit|(sending|submission) rate|rate exceeded|too much mail|too (fast|quickly)"
    r"|too many (\w+ ){0,2}(connections|messages|e?mails|requests)|concurrent connections",
    ("4.4.5", "4.7.28"),
    (432,),
)
# These name a mailbox, so no wording but `_SENDER_REJECTED` can blame the connection.
_MAILBOX_STATUS = re.compile(r"[45]\.(1\.([12346]|10)|2\.[12])")
_OF_A_MAILBOX = re.compile("mailbox|recipient|user|disk|storage")
_CLOSING = 421
_OUT_OF_STEP = (500, 502, 503)

_QUEUE_IDS = re.compile(
    r"(?:queued as |\bid=)([\w.-]{4,100})(?![^\s,;])"  # Postfix, SendGrid, Postmark, Exim
    r"|^Ok ([0-9a-f-]{20,100})$"  # SES
    r"|\b(\w{4,100}) Message accepted"  # Sendmail, OpenSMTPD
    r"| ([\w.-]{4,100}) - gsmtp$",  # Gmail
    re.ASCII,
)


def acceptance(reply: Reply, envelope: Envelope) -> Outcome:
    found = _QUEUE_IDS.search(reply.lines[-1])
    name = "".join(found.groups("")) if found else ""
    is_an_id = re.search("[0-9]|[A-Z]{2}", name) and name.lower() not in envelope.recipient.lower()
    return Outcome(Kind.ACCEPTED, reference=name if is_an_id else None, receipt_follows=True)


def failure(step: Step, reply: Reply, envelope: Envelope | None = None) -> Outcome:
    """The outcome of any reply but the one that the step hoped for."""
    if reply.number < 400:
        return Outcome(Kind.UNKNOWN if step is Step.DOT else Kind.RETRY, NONSENSE)
    code = reply.status or f"smtp_{reply.number}"
    is_final = reply.number >= 500
    of_this_mail = Outcome(Kind.REFUSED if is_final else Kind.RETRY, code)
    knows_recipient = step in (Step.RECIPIENT, Step.DATA, Step.DOT)
    if knows_recipient and _MAILBOX_STATUS.fullmatch(code):
        return _of_a_mailbox(step, reply, code, envelope) if is_final else of_this_mail
    if envelope and is_final and _is_unverified_recipient(reply, envelope):
        return Outcome(Kind.REFUSED, "recipient_not_verified")

    wording = _wording(reply, envelope)
    if reply.number != _CLOSING:
        if step is Step.STARTTLS:
            return Outcome(Kind.BLOCKED, "starttls_unavailable")
        if step is Step.LOGIN:
            return Outcome(Kind.BLOCKED, "login_refused")
    for fault, sign in _CONNECTION_FAULTS.items():
        if sign.is_in(reply, wording):
            return Outcome(Kind.BLOCKED, fault)
    if "quota" in wording and step is not Step.RECIPIENT and not _OF_A_MAILBOX.search(wording):
        return Outcome(Kind.BLOCKED, "quota_exceeded")
    if _THROTTLING.is_in(reply, wording) or (reply.number == _CLOSING and code.startswith("4.7.")):
        return Outcome(Kind.RETRY, "throttled", rate_limited=True)
    if is_final and not knows_recipient:
        return Outcome(Kind.BLOCKED, "sender_refused" if step is Step.SENDER else "account_refused")
    if reply.number in _OUT_OF_STEP and step is not Step.DOT:
        return Outcome(Kind.RETRY, code)
    return of_this_mail


def _of_a_mailbox(step: Step, reply: Reply, code: str, envelope: Envelope | None) -> Outcome:
    """Some relays give a missing mailbox's code when the mailbox that they miss is the sender's."""
    if code in mailboxes.MISSING and re.search(_SENDER_REJECTED, _wording(reply, envelope)):
        return Outcome(Kind.BLOCKED, "sender_refused")
    prose = " ".join(reply.lines)
    code = mailboxes.checked(code, prose)
    is_of_another = envelope and mailboxes.are_different(prose, envelope.recipient)
    if step is not Step.RECIPIENT or is_of_another:
        code = mailboxes.doubted(code)
    return Outcome(Kind.REFUSED, code)


def _is_unverified_recipient(reply: Reply, envelope: Envelope) -> bool:
    """In its sandbox SES refuses a recipient in the very words that it has for a sender."""
    text = " ".join(reply.lines).lower()
    named = set(_words(text))
    return (
        "is not verified" in text
        and envelope.recipient.lower() in named
        and envelope.sender.lower() not in named
    )


def _wording(reply: Reply, envelope: Envelope | None) -> str:
    """Without the addresses, or a mail to throttled@example.com could pause everyone's."""
    quoted = envelope.recipient.lower().split("@") if envelope else []
    words = _words(" ".join(reply.lines).lower())
    return " ".join(word for word in words if "@" not in word and word not in quoted)


def _words(text: str) -> list[str]:
    return [word.strip(".") for word in re.findall(r'[^\s<>()\[\],;:"]+', text)]
