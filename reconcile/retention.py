"""Deletes finished requests older than `retention_days`."""

from reconcile.duty import Sweep
from storage.batching import batches
from storage.deleting import retention
from storage.queue import past_pauses


def run(sweep: Sweep, now: float) -> int:
    if sweep.settings.retention_days is None:
        return 0
    cutoff = now - sweep.settings.retention_days * 86400
    done, has_time = 0, sweep.time_allowed()
    while has_time() and (purged := retention.purge_batch(cutoff)):
        done += purged
    batches.forget_finished(has_time)
    past_pauses.forget_before(cutoff)
    return done
