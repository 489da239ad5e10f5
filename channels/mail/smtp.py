"""One SMTP conversation, held to a deadline.

`smtplib` times each read but not the whole, and raises one error for a connection lost before the
closing dot and after it. Only the second can repeat a mail.
"""

import re
import socket
import ssl
from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress

from channels import writes
from channels.adapter import CallFailed
from channels.mail import replies
from channels.mail.replies import Envelope, Reply, Step
from channels.timed_socket import TimedSocket
from notices.outcome import Kind, Outcome

_MAX_REPLY_BYTES = 32 * 1024
_NOT_XTEXT = re.compile(rb"[^!-~]|[+=]")
_REPLY_LINE = re.compile(rb"([2-5][0-9][0-9])(?:([ -])(.*?))?\r?")


class Nonsense(OSError):
    """What came is no SMTP reply, or came out of turn."""


class Session:
    """Methods raise `CallFailed` if the relay refuses, and OSError if the connection fails.

    After either, the session is good only for closing.
    """

    def __init__(self, connected: socket.socket, deadline: float) -> None:
        self.link = TimedSocket(connected, deadline)
        self.extensions: dict[str, list[str]] = {}
        self.has_written_the_dot = False
        self._unread = b""
        self._replies: Iterator[Reply] = iter(())  # To the commands that begin a mail.
        self._may_speak = False  # The relay has answered, and waits for a command.

    def await_greeting(self) -> None:
        self._expect(Step.GREETING, self._read_reply(), 220)
        self._require_silence()

    def introduce(self, name: str) -> None:
        reply = self._expect(Step.GREETING, self._ask(f"EHLO {name}"), 250)
        offers = (line.upper().replace("=", " ").split() for line in reply.lines[1:])
        self.extensions = {}
        for keyword, *values in filter(None, offers):
            self.extensions.setdefault(keyword, []).extend(values)

    def start_tls(self, context: ssl.SSLContext, host: str) -> None:
        if "STARTTLS" not in self.extensions:
            raise CallFailed(Outcome(Kind.BLOCKED, "starttls_unavailable"))
        self._expect(Step.STARTTLS, self._ask("STARTTLS"), 220)
        self._may_speak = False
        # Anyone on the path could have added these bytes, to be read as if they came under TLS.
        self._require_silence()
        self.link.start_tls(context, host)

    def log_in(self, username: str, password: str) -> None:
        """By one mechanism only: a second try of a wrong password hastens a lock-out."""
        mechanisms = self.extensions.get("AUTH", [])
        if "PLAIN" in mechanisms:
            reply = self._ask("AUTH PLAIN " + _base64(f"\0{username}\0{password}"))
        elif "LOGIN" in mechanisms:
            self._expect(Step.LOGIN, self._ask("AUTH LOGIN"), 334)
            self._expect(Step.LOGIN, self._ask(_base64(username)), 334)
            reply = self._ask(_base64(password))
        else:
            raise CallFailed(Outcome(Kind.BLOCKED, "login_unavailable"))
        self._expect(Step.LOGIN, reply, 235)

    def begin(self, envelope: Envelope, size: int, attempt: str, notify: str) -> None:
        """Returns once the relay has taken the sender."""
        self.has_written_the_dot = False
        limit = "".join(self.extensions.get("SIZE", []))
        if re.fullmatch("[0-9]{1,18}", limit) and 0 < int(limit) < size:
            raise CallFailed(Outcome(Kind.REFUSED, "too_large"))
        mail, recipient = f"MAIL FROM:<{envelope.sender}>", f"RCPT TO:<{envelope.recipient}>"
        if "DSN" in self.extensions:
            # A notice then names the attempt, and quotes none of the mail's text.
            mail += f" RET=HDRS ENVID={xtext(attempt)}"
            recipient += f" NOTIFY={notify}"
        self._replies = self._ask_each(mail, recipient, "DATA")
        self._expect(Step.SENDER, next(self._replies), 250)

    def write_mail(self, envelope: Envelope, content: bytes) -> None:
        """All but the closing dot. Until that, the relay keeps nothing."""
        reply = next(self._replies)
        if reply.number not in (250, 251, 252):
            raise CallFailed(replies.failure(Step.RECIPIENT, reply, envelope))
        reply = next(self._replies)
        if reply.number != 354:
            raise CallFailed(replies.failure(Step.DATA, reply, envelope))
        self._may_speak = False
        self.link.write(dot_stuffed(content))

    def finish(self, envelope: Envelope, answer_deadline: float) -> Outcome:
        """Writes the dot, unless the session's deadline has passed."""
        self._require_silence()  # A relay that has already gone need leave no doubt.
        self.link.write(b".\r\n", self._note_the_dot)
        self.link.deadline = answer_deadline
        reply = self._read_reply()
        if reply.number != 250:
            raise CallFailed(replies.failure(Step.DOT, reply, envelope))
        return replies.acceptance(reply, envelope)

    def close(self) -> None:
        if self._may_speak:
            with suppress(OSError):
                self.link.socket.send(b"QUIT\r\n")  # A courtesy. No answer could change anything.
        self.link.socket.close()

    def _note_the_dot(self) -> None:
        self.has_written_the_dot = True
        writes.note_a_write()

    def _ask(self, command: str) -> Reply:
        self._write_commands(command)
        return self._read_reply()

    def _ask_each(self, *commands: str) -> Iterator[Reply]:
        """In one round trip if the relay allows that (RFC 2920). Else each waits to be wanted."""
        if "PIPELINING" not in self.extensions:
            yield from map(self._ask, commands)
            return
        self._write_commands(*commands)
        for _ in commands:
            reply = self._read_reply()
            self._may_speak = False  # The relay may have taken DATA, and would read QUIT as mail.
            yield reply

    def _write_commands(self, *commands: str) -> None:
        if not all(command.isascii() and command.isprintable() for command in commands):
            raise CallFailed(Outcome(Kind.REFUSED, "bad_address"))
        self._require_silence()
        self._may_speak = False
        self.link.write("\r\n".join([*commands, ""]).encode())

    def _expect(self, step: Step, reply: Reply, number: int) -> Reply:
        if reply.number != number:
            raise CallFailed(replies.failure(step, reply))
        return reply

    def _require_silence(self) -> None:
        early = self._unread or self.link.read_if_ready()
        if early is not None:
            raise Nonsense if early else ConnectionResetError

    def _read_reply(self) -> Reply:
        lines: list[str] = []
        number, room = None, _MAX_REPLY_BYTES
        while True:
            line = self._read_line(room)
            room -= len(line) + 1
            found = _REPLY_LINE.fullmatch(line)
            if not found or number not in (None, found[1]):
                raise Nonsense
            number = found[1]
            lines.append((found[3] or b"").decode("ascii", "replace"))
            if found[2] != b"-":
                self._may_speak = True
                return Reply(int(number), tuple(lines))

    def _read_line(self, room: int) -> bytes:
        while b"\n" not in self._unread and len(self._unread) <= room:
            if not (more := self.link.read()):
                raise ConnectionResetError
            self._unread += more
        line, _, self._unread = self._unread.partition(b"\n")
        if len(line) > room:
            raise Nonsense
        return line


def dot_stuffed(content: bytes) -> bytes:
    """Doubles each dot that starts a line, so that no line ends the mail. It ends with CRLF."""
    stuffed = (b"\n" + content).replace(b"\n.", b"\n..")[1:]
    return stuffed if stuffed.endswith(b"\r\n") else stuffed + b"\r\n"


def xtext(text: str) -> str:
    """As RFC 3461 writes a parameter's value."""
    return _NOT_XTEXT.sub(lambda found: b"+%02X" % found[0][0], text.encode()).decode()


def _base64(text: str) -> str:
    return b64encode(text.encode()).decode()
