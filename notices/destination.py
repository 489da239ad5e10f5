"""Tells a room or a recipient that keeps failing from a connection that does."""

from typing import NamedTuple, Self

from notices.flow import Connection
from notices.outcome import Kind, Outcome

FORGOTTEN_AFTER_SECONDS = 24 * 3600
_FAILURES_BEFORE_A_REST = 3


class FailingDestination(NamedTuple):
    """An address whose every call since `since` has failed, with no sign of whose fault it was."""

    connection: str
    address: str
    since: float
    failed_at: float = 0
    failures: int = 0
    was_blocked: bool = False

    def after_failure(self, outcome: Outcome, now: float) -> Self:
        failed = self._replace(failed_at=now, failures=self.failures + 1)
        if outcome.kind is Kind.BLOCKED and not self.was_blocked:
            # An earlier timeout here must not make a token that was revoked since look local.
            return failed._replace(since=now, was_blocked=True)
        return failed

    def is_at_fault(self, connection: Connection) -> bool:
        """Whether it has failed again and again, while another destination got through."""
        return self.failures > 1 and connection.proved_at > self.since

    def wait(self, rest: float, now: float) -> float:
        """The seconds until it may be called again, if it is at fault."""
        if self.failures < _FAILURES_BEFORE_A_REST:
            return 0
        return max(self.failed_at + rest - now, 0)

    def __repr__(self) -> str:
        return f"<FailingDestination on {self.connection}>"  # The address may be a phone number.


def may_have_failing_destinations(connection: Connection, now: float) -> bool:
    return connection.failed_at > now - FORGOTTEN_AFTER_SECONDS
