"""Kept-alive connections to the relay, and one mail's way through one of them."""

import socket
import ssl
import threading
import time
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from channels.adapter import Attempt, CallFailed
from channels.dialer import Dialer
from channels.mail.replies import NONSENSE, Envelope
from channels.mail.settings import SmtpSettings
from channels.mail.smtp import Nonsense, Session
from notices.outcome import Kind, Outcome
from notices.secret import Secret

_IDLE_SECONDS = 30.0
# A firewall can forget an idle connection without a word. One that is silent this long is replaced.
_WAKING_SECONDS = 5.0
# The share of a call's time that is kept for the answer to the dot. A dot that was written at the
# last moment would only make a doubt.
_SHARE_FOR_THE_ANSWER = 0.25

# The first that fits.
_CONNECT_FAILURES = (
    (ssl.SSLCertVerificationError, Kind.BLOCKED, "bad_certificate"),
    ((ssl.SSLEOFError, ssl.SSLZeroReturnError, ssl.SSLSyscallError), Kind.RETRY, "connection_lost"),
    (ssl.SSLError, Kind.BLOCKED, "tls_failure"),
    (Nonsense, Kind.RETRY, NONSENSE),
    (ConnectionRefusedError, Kind.RETRY, "connection_refused"),
    (ConnectionError, Kind.RETRY, "connection_lost"),
    (socket.gaierror, Kind.RETRY, "dns_failure"),
    (TimeoutError, Kind.RETRY, "connect_timeout"),
    (OSError, Kind.RETRY, "connection_failed"),
)


class _Idle(NamedTuple):
    session: Session
    since: float


class Relay:
    """Many threads use it at once. A session is in one thread's hands, or else idle."""

    def __init__(self, table: SmtpSettings, password: Secret | None, own_name: str) -> None:
        self._table = table
        self._password = password
        self._own_name = own_name
        self._dialer = Dialer(table.host, table.port)
        self._idle: list[_Idle] = []  # The latest is last.
        self._lock = threading.Lock()

    def send(self, envelope: Envelope, content: bytes, attempt: Attempt, notify: str) -> Outcome:
        deadline = attempt.deadline
        dot_deadline = deadline - max(deadline - time.monotonic(), 0) * _SHARE_FOR_THE_ANSWER

        def begin(session: Session) -> None:
            session.begin(envelope, len(content), attempt.id, notify)

        session = self._begin_on_idle(begin, dot_deadline)
        is_reusable = False
        try:
            if session is None:
                session = self.connect(dot_deadline)
                begin(session)
            session.write_mail(envelope, content)
            if not attempt.go_ahead():
                return Outcome(Kind.RETRY, "no_go_ahead")
            outcome = session.finish(envelope, deadline)
            is_reusable = True
            return outcome
        except CallFailed as failure:
            return failure.outcome
        except OSError as error:
            is_in_doubt = session is not None and session.has_written_the_dot
            return Outcome(Kind.UNKNOWN if is_in_doubt else Kind.RETRY, _code_of(error))
        finally:
            if session and is_reusable:
                with self._lock:
                    self._idle.append(_Idle(session, time.monotonic()))
            elif session:
                session.close()

    def connect(self, deadline: float) -> Session:
        """A new session, secured and logged in. Raises `CallFailed`, never unknown."""
        password = self._password.read() if self._password else ""
        try:
            connected, _ = self._dialer.connect(deadline, self._handshake)
            session = Session(connected, deadline)
            try:
                session.introduce(self._own_name)
                if self._table.username:
                    session.log_in(self._table.username, password)
            except BaseException:
                session.close()
                raise
        except OSError as error:
            raise CallFailed(_failure_to_connect(error)) from None
        return session

    def _handshake(self, connected: socket.socket, deadline: float) -> socket.socket:
        session = Session(connected, deadline)
        try:
            if self._table.security == "tls":
                session.link.start_tls(self._tls, self._table.host.rstrip("."))
            session.await_greeting()
            if self._table.security == "starttls":
                session.introduce(self._own_name)
                session.start_tls(self._tls, self._table.host.rstrip("."))
        except BaseException:
            session.close()
            raise
        return session.link.socket

    def _begin_on_idle(self, begin: Callable[[Session], None], deadline: float) -> Session | None:
        now = time.monotonic()
        with self._lock:
            while self._idle and self._idle[0].since < now - _IDLE_SECONDS:
                self._idle.pop(0).session.close()
            if not self._idle:
                return None
            session = self._idle.pop().session
        session.link.deadline = now + min((deadline - now) / 2, _WAKING_SECONDS)
        try:
            begin(session)
        except (CallFailed, OSError):
            # Relays end old sessions with all kinds of reply. A new one tells what is really so.
            session.close()
            return None
        session.link.deadline = deadline
        return session

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return ssl.create_default_context()


def _failure_to_connect(error: OSError) -> Outcome:
    return next(
        Outcome(kind, code) for errors, kind, code in _CONNECT_FAILURES if isinstance(error, errors)
    )


def _code_of(error: OSError) -> str:
    if isinstance(error, Nonsense):
        return NONSENSE
    return "timeout" if isinstance(error, TimeoutError) else "connection_lost"
