"""What a provider's code means, and what can be done about it.

No meaning says "retry": whether a delivery can be retried depends on more than its code.
"""

from enum import Enum, auto
from typing import NamedTuple


class Fault(Enum):
    SETUP = auto()  # Whoever holds the provider's account can put it right.
    REQUEST = auto()  # The same words to the same address would fail again.
    PASSING = auto()


class Meaning(NamedTuple):
    fault: Fault
    cause: str  # For any reader, so it names no setting and no command.
    remedy: str
    in_shell: str = ""  # What only someone with a shell can do besides.


def of_setup(cause: str, remedy: str, in_shell: str = "") -> Meaning:
    return Meaning(Fault.SETUP, cause, remedy, in_shell)


def of_recipient(cause: str) -> Meaning:
    return Meaning(Fault.REQUEST, cause, "Reach the person on another channel.")


def of_address(cause: str, in_shell: str = "") -> Meaning:
    return Meaning(Fault.REQUEST, cause, "Correct the address, and make a new request.", in_shell)


def of_message(cause: str, change: str = "Change the message") -> Meaning:
    return Meaning(Fault.REQUEST, cause, f"{change}, and make a new request.")


def passing(cause: str, remedy: str = "That may pass with time.") -> Meaning:
    return Meaning(Fault.PASSING, cause, remedy)


def each(codes: str, meaning: Meaning) -> dict[str, Meaning]:
    """For codes, separated by spaces, that mean the same."""
    return dict.fromkeys(codes.split(), meaning)
