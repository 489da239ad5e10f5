"""Removes the dead letters of deliveries that have since been retried or purged."""

from collections.abc import Collection

from reconcile.duty import Sweep
from storage import last_times
from storage.queue.dead_letters import DeadLetter
from storage.reads import history


def run(sweep: Sweep, now: float) -> int:
    # Reading a broker's queue means taking its messages out, so do it only with cause.
    if last_times.get(last_times.STALE_DEAD_LETTERS) is None:
        return 0
    removed = sweep.dead_letters.sift(_stale)
    # The mark stays a while: a letter may still be on its way, or in another sweep's hands.
    last_times.clear_if_older(last_times.STALE_DEAD_LETTERS, sweep.settings.lease_seconds)
    return removed


def _stale(letters: Collection[DeadLetter]) -> list[DeadLetter]:
    stale = history.replaced_or_gone({letter.delivery_id or "" for letter in letters})
    return [letter for letter in letters if letter.delivery_id in stale]
