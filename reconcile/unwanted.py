"""Exhausted deliveries that a retry would skip, as the person has since muted or opted out."""

from itertools import islice

from channels.installed import InstalledChannels
from notices.routing import Route, Skip
from notices.settings import PeopleSettings
from storage import wishes
from storage.queue.exhausted import AWAITING_RETRY
from storage.reads import history, search

# Each scrape and each overview asks. With more than this waiting, attention is needed anyway.
_MOST_LOOKED_AT = 500


def exhausted(installed: InstalledChannels) -> frozenset[str]:
    """Ids. One that lacks only a mapping or credentials is not among them: that can be mended."""
    ids = set(islice(search.oldest_first(AWAITING_RETRY, _MOST_LOOKED_AT), _MOST_LOOKED_AT))
    found = [one for one in history.peek(ids) if one.recipient.kind == "person"] if ids else []
    if not found:
        return frozenset()
    adapters = installed.for_deliveries(one.delivery for one in found)
    routed = [(d.tenant, who, adapters.reach(d.channel, d.tenant, who)) for d, _, _, who in found]
    wished = wishes.read(routed, PeopleSettings())  # The config's defaults never skip anything.
    return frozenset(
        delivery.id
        for (delivery, _, now, _), (tenant, who, route) in zip(found, routed, strict=True)
        if isinstance(route, Route)
        and isinstance(
            wished.decide(tenant, who, delivery.channel, delivery.terms, route, now), Skip
        )
    )
