"""Deletes people's expired tokens, and old signs that an inbox has changed."""

from reconcile.duty import Sweep
from storage import inbox_signs
from storage.access import person_tokens


def run(sweep: Sweep, now: float) -> int:
    """None of it is a repair."""
    has_time = sweep.time_allowed()
    while has_time() and person_tokens.delete_some_expired(now):
        pass
    while has_time() and inbox_signs.delete_some_before(now - inbox_signs.KEPT_SECONDS):
        pass
    return 0
