"""A mail relay that keeps what it accepts and fails on request.

    with SmtpStandIn() as relay:
        relay.fail(Stage.DOT, Drop(stored=True))
        ...  # Send to `relay.table()`.
        assert len(relay.mails) == 1

It refuses an address that starts `unknown`. It accepts one that starts `bounce`, and then posts a
bounce to `hook_url`.
"""

import random
import socket
import ssl
import threading
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from .smtp_reports import Reporter
from .smtp_session import Login, ReceivedMail, RelayFault, RelaySession, Stage


@dataclass
class _Rule:
    stage: Stage
    fault: RelayFault
    times: int | None
    to: str | None


class SmtpStandIn:
    """`certificate` is a file with the key and the certificate, which TLS needs."""

    def __init__(
        self,
        *,
        host: str = "127.0.0.1",
        port: int = 0,
        security: Literal["starttls", "tls", "none"] = "none",
        certificate: Path | None = None,
        login: Login | None = None,
        hook_url: str | None = None,
        hook_secret: str = "",
        callback_hosts: Collection[str] = (),
    ) -> None:
        self.host, self.port, self.security, self.login = host, port, security, login
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        if certificate:
            self.tls.load_cert_chain(certificate)
        elif security != "none":
            raise ValueError(f"security {security!r} needs a certificate")

        # These may be changed at any time.
        self.extensions = ["DSN", "ENHANCEDSTATUSCODES"]
        self.mechanisms = ["PLAIN", "LOGIN"]
        self.latency = 0.0  # Seconds before the answer to the dot.
        self.on_mail: Callable[[ReceivedMail], None] | None = None  # Once kept, before the answer.
        self.reports = Reporter(hook_url, hook_secret, callback_hosts)

        # What it has seen.
        self.mails: list[ReceivedMail] = []  # Those that it kept.
        self.ended: list[ReceivedMail] = []  # Those whose dot came, kept or not.
        self.broken_off: list[ReceivedMail] = []  # As much as came of those with no dot.
        self.stages: Counter[Stage] = Counter()  # How often each was reached.

        self._rules: list[_Rule] = []
        self._shares: Mapping[tuple[Stage, RelayFault], float] = {}
        self._dice = random.Random()
        self._sessions: dict[RelaySession, threading.Thread] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        self._socket = socket.create_server((self.host, self.port), backlog=1024)
        self.port = self._socket.getsockname()[1]
        self._acceptor = threading.Thread(target=self._accept, name="stand-in", daemon=True)
        self._acceptor.start()
        self.reports.start()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # Closing alone does not wake `accept`.
        self._socket.close()
        self._acceptor.join()
        self.hang_up()
        self.reports.stop()

    def table(self, sender: str = "Acme <notify@example.com>") -> dict[str, str | int]:
        """The least that `[channels.email]` must say to reach it."""
        return {"host": self.host, "port": self.port, "security": self.security, "from": sender}

    def counts(self) -> Counter[str]:
        """How many times each Message-ID was kept."""
        return Counter(mail.message_id for mail in list(self.mails))

    def fail(
        self, stage: Stage, fault: RelayFault, times: int | None = 1, to: str | None = None
    ) -> None:
        """The next `times` times, or always for None. With `to`, for that recipient alone."""
        with self._lock:
            self._rules.append(_Rule(stage, fault, times, to))

    def fail_by_chance(
        self, shares: Mapping[tuple[Stage, RelayFault], float], seed: int | str
    ) -> None:
        """Each fault meets its share of the arrivals at its stage."""
        with self._lock:
            self._shares, self._dice = dict(shares), random.Random(seed)

    def heal(self) -> None:
        """Forgets every fault that it was told of."""
        with self._lock:
            self._rules, self._shares = [], {}

    def hang_up(self) -> None:
        """Closes every connection, as a relay does with idle ones. That ends each `Hang`."""
        with self._lock:
            sessions = dict(self._sessions)
        for session in sessions:
            session.hang_up()
        for thread in sessions.values():
            if thread is not threading.current_thread():
                thread.join()

    def fault_at(self, stage: Stage, recipient: str | None) -> RelayFault | None:
        with self._lock:
            self.stages[stage] += 1
            for rule in self._rules:
                if rule.stage is stage and rule.times != 0 and rule.to in (None, recipient):
                    if rule.times is not None:
                        rule.times -= 1
                    return rule.fault
            roll = self._dice.random()
            for (where, fault), share in self._shares.items():
                if where is stage:
                    if roll < share:
                        return fault
                    roll -= share
        return None

    def receive(self, mail: ReceivedMail, is_kept: bool) -> None:
        self.ended.append(mail)
        if is_kept:
            self.mails.append(mail)
            self.reports.follow(mail)
            if self.on_mail:
                self.on_mail(mail)

    def _accept(self) -> None:
        with suppress(OSError):  # The socket was closed.
            while True:
                session = RelaySession(self, self._socket.accept()[0])
                thread = threading.Thread(target=self._serve, args=[session], daemon=True)
                with self._lock:
                    self._sessions[session] = thread
                    thread.start()

    def _serve(self, session: RelaySession) -> None:
        try:
            session.run()
        finally:
            with self._lock:
                del self._sessions[session]
