"""What a person does to the items of their inbox: reads them, marks them unread, archives them."""

from collections.abc import Callable

from notices import lifecycle
from notices.delivery import READ
from notices.happening import NOTICE_READ, Happening
from notices.status import Status
from storage import inbox
from storage.change import Change, changing_notices
from storage.engine import database
from storage.inbox import InboxItem

_READ_A_STEP = 200
_MARK_READ = "UPDATE notices SET read_at = ? WHERE id = ANY(?)"
_MARK_UNREAD = "UPDATE notices SET read_at = NULL WHERE id = ?"
_ARCHIVE = "UPDATE notices SET archived_at = ? WHERE id = ? AND archived_at IS NULL"


def mark_read(id: str, tenant: str | None, person: str | None = None) -> InboxItem | None:
    return _act_on(id, tenant, person, _read_all_in)


def mark_unread(id: str, tenant: str, person: str) -> InboxItem | None:
    """A fallback that was cancelled stays so."""

    def unread(change: Change) -> None:
        database.execute((_MARK_UNREAD, [id]))
        change.note_in_inbox([id])

    return _act_on(id, tenant, person, unread)


def archive(id: str, tenant: str, person: str) -> InboxItem | None:
    def put_away(change: Change) -> None:
        database.execute((_ARCHIVE, [change.now, id]))
        change.note_in_inbox([id])

    return _act_on(id, tenant, person, put_away)


def mark_all_read(tenant: str, person: str, through: InboxItem | None) -> int:
    """That item and the older ones, or else all. Returns how many were unread.

    Each step is a short transaction, so a call that is cut short can simply be repeated.
    """
    marked = 0
    for ids in inbox.unread_through(tenant, person, through, _READ_A_STEP):
        with changing_notices(ids) as change:
            marked += _read_all_in(change)
    return marked


def _read_all_in(change: Change) -> int:
    """Cancels their fallbacks that have yet to be claimed. Returns how many were unread."""
    unread = {id: notice for id, notice in sorted(change.notices.items()) if not notice.is_read}
    database.execute((_MARK_READ, [change.now, list(unread)]))
    change.note_in_inbox(unread)
    for notice in unread.values():
        read = Happening(
            type=NOTICE_READ,
            at=change.now,
            tenant=notice.tenant,
            person=notice.recipient.name,
            request_id=notice.request_id,
            notice_id=notice.id,
        )
        change.tell(read)
    for delivery in change.among(change.deliveries, Status.QUEUED):
        if delivery.terms.unless_read_seconds and delivery.notice_id in unread:
            change.save(lifecycle.moved(delivery, Status.CANCELLED, READ))
    return len(unread)


def _act_on(
    id: str, tenant: str | None, person: str | None, act: Callable[[Change], object]
) -> InboxItem | None:
    if not inbox.once_shown(id, tenant, person):
        return None
    with changing_notices([id]) as change:
        if id in change.notices:  # Unless it has just been erased.
            act(change)
        return inbox.once_shown(id, tenant, person)
