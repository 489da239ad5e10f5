"""The stand-in relay's side of one connection."""

import re
import secrets
import socket
import threading
from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass, field
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.parser import BytesHeaderParser
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from .faults import Drip, Drop, Hang, Say

if TYPE_CHECKING:
    from .smtp import SmtpStandIn

RelayFault = Say | Drop | Hang | Drip

_MAX_LINE_BYTES = 4096


class Stage(StrEnum):
    GREETING = "greeting"
    EHLO = "ehlo"
    STARTTLS = "starttls"
    AUTH = "auth"
    MAIL = "mail"
    RCPT = "rcpt"
    DATA = "data"
    BODY = "body"  # After the mail's first line.
    DOT = "dot"  # The only stage at which a fault's `stored` counts.


class Login(NamedTuple):
    username: str
    password: str


@dataclass(frozen=True, kw_only=True)
class ReceivedMail:
    queue_id: str
    sender: str
    recipient: str
    options: dict[str, str]  # Those of MAIL and RCPT, such as ENVID and NOTIFY.
    content: bytes = field(repr=False)

    @property
    def head(self) -> bytes:
        return self.content.partition(b"\r\n\r\n")[0] + b"\r\n"

    @property
    def message_id(self) -> str:
        return str(BytesHeaderParser().parsebytes(self.head).get("Message-ID", "")).strip()

    def parsed(self) -> EmailMessage:
        return message_from_bytes(self.content, policy=policy.default)


class RelaySession:
    def __init__(self, relay: "SmtpStandIn", connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self._relay = relay
        self._socket = connection
        self._handle = connection.dup()  # For other threads: TLS replaces the socket itself.
        self._reader = connection.makefile("rb")
        self._is_secure = self._is_logged_in = False
        self._ended = threading.Event()
        self._sender: str | None = None
        self._recipient: str | None = None
        self._options: dict[str, str] = {}

    def run(self) -> None:
        with self._handle, suppress(OSError, ValueError):  # The client left, or made no sense.
            try:
                if self._relay.security == "tls":
                    self._secure()
                self._answer(Stage.GREETING, "220 stand-in ESMTP")
                while True:
                    self._obey(self._read_command())
            finally:
                self._reader.close()
                self._socket.close()

    def hang_up(self) -> None:
        self._ended.set()
        with suppress(OSError):
            self._handle.shutdown(socket.SHUT_RDWR)

    def _obey(self, command: str) -> None:
        verb, _, rest = command.partition(" ")
        must_secure = self._relay.security != "none" and not self._is_secure
        match verb.upper():
            case "EHLO":
                self._ehlo(must_secure)
            case "QUIT":
                self._say("221 2.0.0 Bye")
                raise ConnectionAbortedError
            case "RSET":
                self._reset()
                self._say("250 2.0.0 Ok")
            case "NOOP":
                self._say("250 2.0.0 Ok")
            case "STARTTLS" if must_secure:
                if self._answer(Stage.STARTTLS, "220 2.0.0 Ready to start TLS"):
                    self._secure()
            case _ if must_secure:
                self._say("530 5.7.0 Must issue a STARTTLS command first")
            case "AUTH" if self._relay.login:
                self._auth(*rest.split()[:2])
            case "MAIL" if self._relay.login and not self._is_logged_in:
                self._say("530 5.7.0 Authentication required")
            case "MAIL" if self._sender is None:
                sender = self._address_in(rest)
                if self._answer(Stage.MAIL, "250 2.1.0 Ok"):
                    self._sender = sender
            case "RCPT" if self._sender is not None and self._recipient is None:
                self._rcpt(self._address_in(rest))
            case "DATA" if self._recipient is not None:
                if self._answer(Stage.DATA, "354 End data with <CR><LF>.<CR><LF>"):
                    self._take_mail()
            case _:
                self._say("503 5.5.1 Bad sequence of commands")

    def _ehlo(self, must_secure: bool) -> None:
        self._reset()
        lines = ["stand-in", *self._relay.extensions]
        if must_secure:
            lines.append("STARTTLS")
        elif self._relay.login:
            lines.append(" ".join(["AUTH", *self._relay.mechanisms]))
        first_lines = "".join(f"250-{line}\r\n" for line in lines[:-1])
        self._answer(Stage.EHLO, f"{first_lines}250 {lines[-1]}")

    def _auth(self, mechanism: str = "", first: str = "") -> None:
        if mechanism.upper() not in self._relay.mechanisms:
            self._say("504 5.5.4 Unrecognized authentication type")
            return
        if mechanism.upper() == "PLAIN":
            given = b64decode(first or self._prompt("")).decode().split("\0")[1:]
        else:
            answers = first or self._prompt("VXNlcm5hbWU6"), self._prompt("UGFzc3dvcmQ6")
            given = [b64decode(answer).decode() for answer in answers]
        if tuple(given) == self._relay.login:
            self._is_logged_in = self._answer(Stage.AUTH, "235 2.7.0 Authentication successful")
        else:
            self._answer(Stage.AUTH, "535 5.7.8 Authentication credentials invalid")

    def _rcpt(self, recipient: str) -> None:
        self._recipient = recipient
        is_known = not recipient.lower().startswith("unknown")
        reply = "250 2.1.5 Ok" if is_known else f"550 5.1.1 <{recipient}>: User unknown"
        if not (self._answer(Stage.RCPT, reply) and is_known):
            self._recipient = None

    def _take_mail(self) -> None:
        lines: list[bytes] = []
        fault = None
        try:
            while (line := self._read_line()) != b".\r\n":
                lines.append(line.removeprefix(b"."))
                if len(lines) == 1 and (fault := self._relay.fault_at(Stage.BODY, self._recipient)):
                    self._break_off(fault)
        except OSError:
            self._relay.broken_off.append(self._mail_of(lines))
            raise
        mail = self._mail_of(lines)
        if fault:
            self._relay.receive(mail, is_kept=False)
            raise ConnectionAbortedError
        fault = self._relay.fault_at(Stage.DOT, self._recipient)
        is_kept = fault is None or fault.stored
        self._reset()
        self._relay.receive(mail, is_kept)
        self._ended.wait(self._relay.latency)
        reply = f"250 2.0.0 Ok: queued as {mail.queue_id}" if is_kept else "451 4.3.0 Not kept"
        if fault:
            self._misbehave(fault, reply)
        else:
            self._say(reply)

    def _break_off(self, fault: RelayFault) -> None:
        """Closes only its own side, so that the record can show whether the client wrote a dot."""
        with suppress(OSError):
            self._misbehave(fault, "421 4.3.0 Closing")
        with suppress(OSError):
            self._handle.shutdown(socket.SHUT_WR)

    def _mail_of(self, lines: list[bytes]) -> ReceivedMail:
        return ReceivedMail(
            queue_id=f"4{secrets.token_hex(5).upper()}",
            sender=self._sender or "",
            recipient=self._recipient or "",
            options=self._options,
            content=b"".join(lines),
        )

    def _answer(self, stage: Stage, reply: str) -> bool:
        """Whether this was the reply that the client got."""
        fault = self._relay.fault_at(stage, self._recipient)
        if fault:
            self._misbehave(fault, reply)
        else:
            self._say(reply)
        return not isinstance(fault, Say)

    def _misbehave(self, fault: RelayFault, reply: str) -> None:
        match fault:
            case Say(text):
                self._say(text)
                if text.startswith("421"):
                    raise ConnectionAbortedError
            case Drip(seconds):
                data = f"{reply}\r\n".encode()
                for byte in data:
                    self._ended.wait(seconds / len(data))
                    self._socket.sendall(bytes([byte]))
            case Hang():
                self._ended.wait()
                raise ConnectionAbortedError
            case Drop():
                raise ConnectionAbortedError

    def _secure(self) -> None:
        self._reader.close()
        self._socket = self._relay.tls.wrap_socket(self._socket, server_side=True)
        self._reader = self._socket.makefile("rb")
        self._is_secure = True

    def _reset(self) -> None:
        self._sender, self._recipient, self._options = None, None, {}

    def _address_in(self, argument: str) -> str:
        address, _, options = argument.partition("<")[2].partition(">")
        self._options.update(re.findall(r"(\w+)=(\S*)", options))
        return address

    def _prompt(self, challenge: str) -> str:
        self._say(f"334 {challenge}")
        return self._read_command()

    def _read_command(self) -> str:
        return self._read_line().decode().strip()

    def _read_line(self) -> bytes:
        line = self._reader.readline(_MAX_LINE_BYTES)
        if not line.endswith(b"\r\n"):
            raise ConnectionAbortedError
        return line

    def _say(self, reply: str) -> None:
        self._socket.sendall(f"{reply}\r\n".encode())
