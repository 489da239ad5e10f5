"""A reason not to send to an address. It stands whoever the address is stored for."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from notices.terms import Terms

REFUSAL_SECONDS = 24 * 3600


class Cause(StrEnum):
    """The strongest first."""

    STOP = "stop"  # Its owner texted STOP. It lasts until they text START.
    REFUSAL = "refusal"  # The provider says that they did. Their START may never reach us.
    NO_MAILBOX = "no_mailbox"
    COMPLAINT = "complaint"  # For one tenant.
    UNSUBSCRIBE = "unsubscribe"  # For one tenant and category.


class Suppression(NamedTuple):
    cause: Cause
    at: float
    tenant: str = ""  # Empty: for all.
    category: str = ""  # Empty: for all.
    until: float | None = None
    code: str | None = None  # The provider's code, or its id for the message that said STOP.
    delivery_id: str | None = None  # The one that led to it. It may be another tenant's.
    caused_by: str | None = None  # That delivery's tenant, for as long as the delivery is stored.

    def stops(self, tenant: str, terms: Terms) -> bool:
        if not self.tenant:
            return True
        is_for_it = self.tenant == tenant and self.category in ("", terms.category)
        return is_for_it and not terms.is_required


Suppressions = Mapping[str, Sequence[Suppression]]  # By address, the strongest first.
