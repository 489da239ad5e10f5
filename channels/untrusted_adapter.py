"""Holds another package's adapter to what the pipeline takes on trust.

Every call returns in time, and every answer is well formed and safe to store and to log.
"""

import logging
import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextvars import copy_context
from dataclasses import replace
from typing import Any

from channels import writes
from channels.adapter import (
    MAX_DELAY_SECONDS,
    TIMEOUTS_PER_ERRAND,
    Adapter,
    Attempt,
    CallFailed,
    Doubt,
    Finding,
    NothingWritten,
)
from notices.background import in_background
from notices.errors import SetupError
from notices.outcome import (
    Absent,
    Answer,
    CannotTell,
    Found,
    Kind,
    Outcome,
    Report,
    before_any_send,
)
from notices.request import Recipient
from notices.routing import Skip
from notices.secret import Secret
from notices.status import Status

log = logging.getLogger(__name__)

# One word, with no run of digits that is long enough to be a phone number.
_CODE = re.compile(r"(?!.*[0-9]{7})[A-Za-z0-9_.:-]{1,64}")
_REFERENCE = re.compile(r"[\x21-\x7e]{1,200}")
_ADAPTERS_KINDS = [kind for kind in Kind if kind is not Kind.UNSTARTED]
_REPORTED_STATUSES = (Status.SENT, Status.DELIVERED, Status.FAILED)
_ADDRESS_SECONDS = 10
_MALFORMED = "malformed_answer"


class UntrustedAdapter(Adapter):
    def __init__(self, plugin: Adapter, secrets: Sequence[Secret] = ()) -> None:
        self.pace = plugin.pace
        self._plugin = plugin
        self._secrets = secrets

    def address_of(self, recipient: Recipient) -> str | Skip:
        found = _by(
            time.monotonic() + _ADDRESS_SECONDS, lambda _: self._plugin.address_of(recipient)
        )
        if isinstance(found, Outcome):
            return Skip("adapter_error", "The adapter failed on this recipient.")
        if isinstance(found, Skip):
            return Skip(self._code(found.reason), self._sentence(found.explanation))
        return found if _is_address(found) else Skip(_MALFORMED, "The adapter gave no address.")

    def open(self, address: str, deadline: float) -> str | Outcome:
        opened = _by(deadline, lambda due: self._plugin.open(address, due))
        if _is_address(opened):
            return str(opened)
        return before_any_send(self._outcome(opened, address))

    def send(self, attempt: Attempt) -> Outcome:
        def send_by(due: float) -> Outcome:
            return self._plugin.send(replace(attempt, deadline=due, literal=None))

        answer = _by(attempt.deadline, send_by)
        return self._outcome(answer, attempt.destination)

    def look_up(
        self, destination: str, doubts: Sequence[Doubt], now: float, timeout: float
    ) -> dict[str, Answer]:
        deadline = time.monotonic() + timeout * TIMEOUTS_PER_ERRAND
        answers = _by(deadline, lambda _: self._plugin.look_up(destination, doubts, now, timeout))
        attempts = [doubt.attempt for doubt in doubts]
        if not isinstance(answers, dict):
            failed = self._outcome(answers, destination)
            return dict.fromkeys(attempts, CannotTell(self._code(failed.code), failed.delay, True))
        return {attempt: self._answer(answers.get(attempt), destination) for attempt in attempts}

    def poll(self, reference: str, deadline: float) -> Report | None:
        given = _by(deadline, lambda due: self._plugin.poll(reference, due))
        if isinstance(given, Outcome):
            raise CallFailed(self._outcome(given, ""))
        if not isinstance(given, Report) or not self._shaped(given.identity, _REFERENCE):
            return None
        return Report(
            identity=str(given.identity),
            kind=self._code(given.kind),
            status=next((one for one in _REPORTED_STATUSES if one == given.status), None),
            code=None if given.code is None else self._code(given.code),
            reference=reference,
            blames_sender=bool(given.blames_sender),
        )

    def credentials(self) -> str:
        values = [secret.read() for secret in self._secrets]
        return "\n".join([*values, str(self._plugin.credentials())])

    def check(self, timeout: float) -> list[Finding]:
        deadline = time.monotonic() + timeout * TIMEOUTS_PER_ERRAND
        findings = _by(deadline, lambda _: self._plugin.check(timeout))
        if not isinstance(findings, list) or not all(isinstance(f, Finding) for f in findings):
            code = self._outcome(findings, "").code
            return [Finding("error", f"the adapter's check failed: {code}")]
        return [
            Finding(level if level in ("ok", "warning") else "error", self._sentence(message))
            for level, message in findings
        ]

    def _outcome(self, given: Any, destination: str) -> Outcome:
        if not isinstance(given, Outcome) or given.kind not in _ADAPTERS_KINDS:
            return Outcome(Kind.UNKNOWN, _MALFORMED)
        if given.kind == Kind.ACCEPTED:
            reference = self._reference(given.reference, destination)
            return Outcome(Kind.ACCEPTED, None, reference, bool(given.receipt_follows))
        code, limited = self._code(given.code), bool(given.rate_limited)
        return Outcome(Kind(given.kind), code, rate_limited=limited, delay=_delay(given.delay))

    def _answer(self, given: Any, destination: str) -> Answer:
        match given:
            case Absent():
                return given
            case Found(reference):
                return Found(self._reference(reference, destination) or "")
            case CannotTell(code, delay, whole_connection):
                return CannotTell(self._code(code), _delay(delay), bool(whole_connection))
        return CannotTell(_MALFORMED)

    def _code(self, given: Any) -> str:
        return self._shaped(given, _CODE) or "unrecognised_code"

    def _reference(self, given: Any, destination: str) -> str | None:
        reference = self._shaped(given, _REFERENCE)
        private = _private_part(destination)
        return None if private and reference and private in reference.lower() else reference

    def _shaped(self, given: Any, shape: re.Pattern[str]) -> str | None:
        text = str(given) if isinstance(given, str | int) else ""
        return text if shape.fullmatch(text) and self._without_secrets(text) == text else None

    def _sentence(self, given: Any) -> str:
        text = self._without_secrets(str(given))
        return "".join(c if c.isprintable() else " " for c in text[:300])

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            try:
                text = text.replace(secret.read(), "[secret]")
            except SetupError:
                continue  # Intake runs without them.
        return text


def _by(deadline: float, call: Callable[[float], Any]) -> Any:
    """What the call returns, or an `Outcome` if it raises or is late. A late call is abandoned."""
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        return Outcome(Kind.RETRY, "timeout")
    # The plugin's own deadline is a little earlier, so that its "never connected" is still heard.
    due = deadline - min(seconds / 10, 0.25)

    def run() -> Any:
        try:
            return call(due)
        except CallFailed as failure:
            may_have_left = isinstance(failure, NothingWritten) and writes.have_begun()
            return Outcome(Kind.UNKNOWN, failure.code) if may_have_left else failure.outcome
        except Exception:
            log.exception("the adapter raised")
            return writes.after_an_exception()

    context = copy_context()
    answer = in_background("plugin", lambda: context.run(run))
    is_done = wait([answer], deadline - time.monotonic()).done
    return answer.result() if is_done else Outcome(Kind.UNKNOWN, "timeout")


def _is_address(given: Any) -> bool:
    return isinstance(given, str) and 0 < len(given) <= 500 and given.isprintable()


def _private_part(destination: str) -> str | None:
    """A phone number's digits or a mail address, which no stored reference may hold."""
    if phone := re.fullmatch(r"\+?([0-9]{7,})", destination):
        return phone[1]
    return destination.lower() if "@" in destination else None


def _delay(given: Any) -> float | None:
    is_usable = isinstance(given, int | float) and 0 < given <= MAX_DELAY_SECONDS
    return float(given) if is_usable else None
