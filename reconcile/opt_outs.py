"""Acts on a person's STOP or START."""

from channels.hook import Keyword
from notices.channel import Channel
from notices.happening import ADDRESS_SUPPRESSED, Happening
from notices.suppression import Cause, Suppression
from storage import claims, keywords, suppressions
from storage.engine import database
from storage.feed import arrivals


def take(keyword: Keyword, channel: Channel) -> None:
    """Once this returns for a STOP, nothing more is claimed for the address."""
    digest = suppressions.digest_of(keyword.address)
    with database.transaction():
        suppressions.lock([digest])
        is_new = keywords.note_if_new(digest, keyword.stops, keyword.message_id)
        if is_new and keyword.stops:
            stop = Suppression(Cause.STOP, database.now(), code=keyword.message_id)
            if suppressions.add(digest, stop):
                stopped = Happening(ADDRESS_SUPPRESSED, stop.at, tenant=None)
                arrivals.add([stopped._replace(channel=channel, reason=stop.cause.value)])
        elif is_new:
            suppressions.lift(digest, Cause.STOP)
            suppressions.lift(digest, Cause.REFUSAL)
    claims.wait_for_those_under_way()
    keywords.forget_old()
