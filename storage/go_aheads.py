"""Records that attempts may leave now. Nothing follows from that, so it needs no `Change`."""

from collections.abc import Sequence

from notices.delivery import Delivery
from storage import claim_count, notice_locks
from storage.engine import database
from storage.engine.statement import Prepared

_GIVE = Prepared("""
    UPDATE deliveries SET awaits_go_ahead = FALSE
    WHERE id = ANY(?) AND status || '' = 'sending' AND attempt = ANY(?) RETURNING attempt
""")


def give(claimed: Sequence[Delivery]) -> list[str]:
    """Returns the attempts that got one: those that are still under way.

    The sweep takes the same lock, so only one of the two has an attempt's last word.
    """
    lock = notice_locks.locking([one.notice_id for one in claimed])
    update = (_GIVE, [[one.id for one in claimed], [one.attempt_id for one in claimed]])
    with database.transaction_from(lock, update) as updated:
        given = [attempt for (attempt,) in updated.fetchall()]
        count = claim_count.add_one()  # A backup from before now must be noticed.
    claim_count.record(count)
    return given
