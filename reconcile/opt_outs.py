"""Acts on a person's STOP or START."""

from channels.hook import Keyword
from notices.suppression import Cause, Suppression
from storage import claims, keywords, suppressions
from storage.engine import database


def take(keyword: Keyword) -> None:
    """Once this returns for a STOP, nothing more is claimed for the address."""
    digest = suppressions.digest_of(keyword.address)
    with database.transaction():
        suppressions.lock([digest])
        is_new = keywords.note_if_new(digest, keyword.stops, keyword.message_id)
        if is_new and keyword.stops:
            stop = Suppression(Cause.STOP, database.now(), code=keyword.message_id)
            suppressions.add(digest, stop)
        elif is_new:
            suppressions.lift(digest, Cause.STOP)
            suppressions.lift(digest, Cause.REFUSAL)
    claims.wait_for_those_under_way()
    keywords.forget_old()
