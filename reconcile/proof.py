"""When a provider's "absent" is believed. It has the message sent again, so it needs proof."""

from typing import NamedTuple

from channels.adapter import Doubt
from notices.delivery import Delivery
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

    def seconds_to_proof(self, delivery: Delivery) -> float:
        """Until the call is certainly over, and a message that it made has had time to show."""
        return max((delivery.steady_lease_until or 0) + self.delay - self.steady_began_at, 0)

    def doubt(self, delivery: Delivery) -> Doubt:
        tried_at = delivery.tried_at or 0
        latest = max(delivery.lease_until or 0, tried_at) + self.delay
        # A wide read costs more, and only one that may prove absence needs to be wide.
        margin = 0 if self.seconds_to_proof(delivery) else _CLOCK_STEP_SECONDS
        return Doubt(delivery.attempt or "", tried_at - margin, latest + margin)

    def weigh(self, delivery: Delivery, answer: Answer | None) -> Answer | None:
        """The answer as it is to be taken. None if it is only too early to say."""
        if not isinstance(answer, Absent):
            return answer
        if not delivery.account:
            return CannotTell("account_not_recorded")
        if not {self.credentials, self.account} & _accounts(delivery):
            return CannotTell("other_credentials")
        if self.began_at > (delivery.tried_at or 0) + _LATEST_PROOF_SECONDS:
            return CannotTell("too_long_ago")
        return None if self.seconds_to_proof(delivery) else answer

    def account_of(self, delivery: Delivery) -> str | None:
        """All that is now known of where the attempt went. An account outlives its token."""
        if self.account and _accounts(delivery) == {self.credentials}:
            return f"{self.credentials} {self.account}"
        return delivery.account


def _accounts(delivery: Delivery) -> set[str]:
    return set((delivery.account or "").split())
