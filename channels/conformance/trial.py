"""A fresh adapter facing a fresh provider, watched for lateness, exceptions and leaks."""

import logging
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from html import escape
from typing import TypeVar

from channels.adapter import Adapter, Attempt, Doubt, Mail
from channels.conformance.provider import Behaviour, Provider, Reply
from notices.background import in_background
from notices.outcome import Answer, Kind, Outcome
from notices.request import Recipient
from notices.secret import Secret

T = TypeVar("T")

# Letters and digits alone, so that JSON and URL encoding leave them recognisable.
SECRET = "secret7f3a9c1e"
TEXT = "text5b8d2e4f"
PROSE = "prose6c1a7e9b"
AMPLE_SECONDS = 10.0


class Breach(AssertionError):
    """The adapter broke the contract."""


@dataclass(frozen=True)
class Subject:
    """An adapter, and what the suite must know of its provider."""

    build: Callable[[str, Secret], Adapter]  # Given the provider's base URL and the credential.
    recipient: Recipient  # One whom the adapter can reach.
    success: Reply  # How the provider says that it took a message,
    reference: str | None  # and the message's id in that answer.
    # Good answers to the calls that come before a send or a look-up, by the end of their path.
    preliminaries: Mapping[str, Reply] = field(default_factory=dict)
    grace_seconds: float = 2  # How long after its deadline a busy machine may let a call return.


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Breach(complaint)


class Trial:
    def __init__(self, subject: Subject, provider: Provider, has_secret: bool) -> None:
        self.subject, self.provider = subject, provider
        self.said: list[str] = []
        environment = {"SECRET": SECRET} if has_secret else {}
        self.adapter = subject.build(provider.url, Secret("secret_env", "SECRET", environment))

    def address(self) -> str:
        address = self.within(AMPLE_SECONDS, self.adapter.address_of, self.subject.recipient)
        require(isinstance(address, str) and address, f"the recipient was not reached: {address}")
        return str(address)

    def destination(self) -> str:
        address = self.address()
        if not self.provider.aside:
            return address
        deadline = time.monotonic() + AMPLE_SECONDS
        opened = self.within(AMPLE_SECONDS, self.adapter.open, address, deadline)
        require(isinstance(opened, str), f"open gave {opened}; is a preliminary missing?")
        return str(opened)

    def send(self, seconds: float = AMPLE_SECONDS, text: str = TEXT) -> Outcome:
        destination = self.destination()
        mail = Mail(subject="A trial", text=text, html=f"<p>{escape(text)}</p>")
        attempt = Attempt(
            id=_attempt_id(),
            destination=destination,
            text=text,
            deadline=time.monotonic() + seconds,
            mail=mail if self.subject.recipient.email else None,
        )
        outcome = self.within(seconds, self._send, attempt)
        require(
            isinstance(outcome, Outcome)
            and isinstance(outcome.kind, Kind)
            and outcome.kind is not Kind.UNSTARTED,
            f"send gave a {type(outcome).__name__} that is not a valid Outcome",
        )
        self.said.append(repr(outcome))
        return outcome

    def look_up(self, timeout: float) -> Answer | None:
        now = time.time()
        doubt = Doubt(_attempt_id(), now - 600, now - 300)
        asked = (self.destination(), [doubt], now, timeout)
        answers = self.within(timeout, self.adapter.look_up, *asked)
        require(isinstance(answers, dict), "look_up gave no dict")
        self.said.append(repr(answers))
        return answers.get(doubt.attempt)

    def within(self, seconds: float, call: Callable[..., T], *arguments: object) -> T:
        """On a thread of its own, so that an adapter that never returns cannot hang the suite."""
        result = in_background("trial", lambda: call(*arguments))
        is_done = wait([result], max(seconds, 0) + self.subject.grace_seconds).done
        require(is_done, "the call outlasted its deadline")
        if error := result.exception():
            raise Breach(f"{type(error).__name__} escaped") from error
        return result.result()

    def _send(self, attempt: Attempt) -> Outcome:
        seen = len(self.provider.requests)
        try:
            return self.adapter.send(attempt)
        except Exception:
            if len(self.provider.requests) > seen:
                raise
            return Outcome(Kind.RETRY, "adapter_error")  # As the pipeline would take it.


@contextmanager
def trial(
    subject: Subject, fault: str, behaviour: Behaviour | None, has_secret: bool = True
) -> Iterator[Trial]:
    """With no behaviour, the provider refuses connections. A breach is prefixed with `fault`."""
    with Provider(behaviour or subject.success) as provider:
        if behaviour:
            provider.aside = subject.preliminaries
            provider.listen()
        try:
            with _logs() as lines:
                current = Trial(subject, provider, has_secret)
                yield current
            _require_discretion(subject, "an answer", current.said)
            _require_discretion(subject, "the log", lines)
        except Breach as breach:
            raise Breach(f"{fault}: {breach}") from breach.__cause__


def _require_discretion(subject: Subject, place: str, lines: list[str]) -> None:
    private = {"the secret": SECRET, "the text": TEXT, "the provider's prose": PROSE}
    if subject.recipient.phone:
        private["the phone number"] = "".join(filter(str.isdigit, subject.recipient.phone))
    if subject.recipient.email:
        private["the e-mail address"] = subject.recipient.email
    for what, mark in private.items():
        require(not any(mark in line for line in lines), f"{what} reached {place}")


class _Keeper(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(f"{self.format(record)} {vars(record)}")


@contextmanager
def _logs() -> Iterator[list[str]]:
    root, keeper = logging.getLogger(), _Keeper()
    loggers = [root, *root.manager.loggerDict.copy().values()]
    levels = {one: one.level for one in loggers if isinstance(one, logging.Logger) and one.level}
    for logger in levels:
        logger.setLevel(logging.DEBUG)
    root.addHandler(keeper)
    try:
        yield keeper.lines
    finally:
        root.removeHandler(keeper)
        for logger, level in levels.items():
            logger.setLevel(level)


def _attempt_id() -> str:
    return f"dlv_{uuid.uuid4().hex[:24]}.{uuid.uuid4().hex[:10]}"
