"""One suite that every adapter must pass. It needs no test framework, and no provider.

Each of `CHECKS` takes a `Subject`, and raises `Breach`, an `AssertionError`, if the adapter breaks
the contract. They capture the whole process's logging, so run them one at a time.
"""

from channels.conformance.checks import CHECKS
from channels.conformance.provider import Reply
from channels.conformance.trial import Breach, Subject

__all__ = ["CHECKS", "Breach", "Reply", "Subject", "breaches"]


def breaches(subject: Subject) -> dict[str, str]:
    """Runs every check, and returns what went wrong by the name of the check."""
    found = {}
    for check in CHECKS:
        try:
            check(subject)
        except Breach as breach:
            found[check.__name__] = str(breach)
    return found
