"""When a provider's "absent" is believed. It has the message sent again, so it needs proof."""

from typing import NamedTuple

from channels.adapter import Doubt
from notices.delivery import AttemptRecord
from notices.outcome import Absent, Answer, CannotTell

# Providers trim their history, and do not always say so.
_LATEST_PROOF_SECONDS = 12 * 3600
# The clock that timed the attempt may have been this far out.
_CLOCK_STEP_SECONDS = 3600


class Reading(NamedTuple):
    """When a provider's record was read, and whose."""

    began_at: float
    steady_began_at: float
    delay: float  # How long after its lease a message may still turn up there.
    credentials: str | None = None  # A digest.
    account: str | None = None

    def seconds_to_proof(self, attempt: AttemptRecord) -> float:
        """Until the call is certainly over, and a message that it made has had time to show."""
        lease_ended_at = attempt.steady_lease_until or 0
        return max(lease_ended_at + self.delay - self.steady_began_at, 0)

    def doubt(self, attempt: AttemptRecord) -> Doubt:
        latest = max(attempt.lease_until, attempt.tried_at) + self.delay
        # A wide read costs more, and only one that may prove absence needs to be wide.
        margin = 0 if self.seconds_to_proof(attempt) else _CLOCK_STEP_SECONDS
        return Doubt(attempt.id, attempt.tried_at - margin, latest + margin)

    def weigh(self, attempt: AttemptRecord, answer: Answer | None) -> Answer | None:
        """The answer as it is to be taken. None if it is only too early to say."""
        if not isinstance(answer, Absent):
            return answer
        if not attempt.account:
            return CannotTell("account_not_recorded")
        if not {self.credentials, self.account} & _accounts(attempt):
            return CannotTell("other_credentials")
        if self.began_at > attempt.tried_at + _LATEST_PROOF_SECONDS:
            return CannotTell("too_long_ago")
        return None if self.seconds_to_proof(attempt) else answer

    def account_of(self, attempt: AttemptRecord) -> str | None:
        """All that is now known of where the attempt went. An account outlives its token."""
        if self.account and _accounts(attempt) == {self.credentials}:
            return f"{self.credentials} {self.account}"
        return attempt.account


def _accounts(attempt: AttemptRecord) -> set[str]:
    return set((attempt.account or "").split())
