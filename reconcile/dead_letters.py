"""Removes the dead letters of deliveries that were retried or purged, or cannot be retried."""

from collections.abc import Collection
from functools import partial

from notices.errors import Contended
from reconcile import unwanted
from reconcile.duty import Sweep
from storage import last_times
from storage.queue import exhausted
from storage.queue.dead_letters import DeadLetter
from storage.reads import history


def run(sweep: Sweep, now: float) -> int:
    hopeless = exhausted.past_retrying() | unwanted.exhausted(sweep.installed)
    if hopeless - sweep.known_hopeless:
        last_times.set_now(last_times.STALE_DEAD_LETTERS)
    sweep.known_hopeless.clear()
    sweep.known_hopeless.update(hopeless)
    # Reading a broker's queue means taking its messages out, so do it only with cause.
    if last_times.get(last_times.STALE_DEAD_LETTERS) is None:
        return 0
    try:
        removed = sweep.dead_letters.sift(partial(_stale, hopeless), wait_seconds=0)
    except Contended:
        return 0  # The next sweep tries again.
    # The mark stays a while: a letter may still be on its way.
    last_times.clear_if_older(last_times.STALE_DEAD_LETTERS, sweep.settings.lease_seconds)
    return removed


def _stale(hopeless: set[str], letters: Collection[DeadLetter]) -> list[DeadLetter]:
    gone = history.replaced_or_gone({letter.delivery_id or "" for letter in letters})
    return [one for one in letters if one.delivery_id in gone or one.delivery_id in hopeless]
