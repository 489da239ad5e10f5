"""Finishes the erasures of tenants that were killed, or were too long for one HTTP call."""

from reconcile.duty import Sweep
from storage.deleting import erasure_of_tenants


def run(sweep: Sweep, now: float) -> int:
    has_time = sweep.time_allowed()
    return sum(
        erasure_of_tenants.carry_on(one, has_time) for one in erasure_of_tenants.unfinished()
    )
