"""What providers have taken for each tenant, counted as they take it, and kept for ever."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from notices import late_word
from notices.delivery import Delivery
from notices.status import SUCCEEDED
from storage import models
from storage.engine import database
from storage.engine.statement import Statement
from storage.upserts import adding_up, any_shard

_ADD = adding_up(models.Usage, ("month", "tenant", "channel", "shard", "messages", "segments"))
_READ = """
    SELECT tenant, channel, sum(messages), sum(segments) FROM usage WHERE month = ? {}
    GROUP BY tenant, channel ORDER BY tenant, channel
"""


class Used(NamedTuple):
    tenant: str
    channel: str
    messages: int
    segments: int


def month_of(moment: float) -> str:
    return time.strftime("%Y-%m", time.gmtime(moment))


def counting(changed: Sequence[tuple[Delivery, Delivery]], now: float) -> list[Statement]:
    """For each delivery as it was and is. A month's figures never change once it is over."""
    taken = [new for was, new in changed if _is_taken(new) and not _is_taken(was)]
    if not taken:
        return []
    messages: Counter[tuple[str, str]] = Counter()
    segments: Counter[tuple[str, str]] = Counter()
    for delivery in taken:
        messages[delivery.tenant, delivery.channel] += 1
        segments[delivery.tenant, delivery.channel] += delivery.segments or 0
    month, shard = month_of(now), any_shard()
    return _ADD([(month, *key, shard, messages[key], segments[key]) for key in sorted(messages)])


def _is_taken(delivery: Delivery) -> bool:
    """Even if it failed afterwards. A retry that follows an earlier message is not another."""
    if delivery.reason == late_word.RETRY_NOT_NEEDED:
        return False
    has_providers_word = bool(
        delivery.reference or (delivery.reason and late_word.went_out(delivery))
    )
    if not delivery.attempt:  # A restored backup may be older than the attempt.
        return has_providers_word and not delivery.digest
    return has_providers_word or delivery.status in SUCCEEDED


def read(month: str, tenant: str | None) -> list[Used]:
    """For None, every tenant's."""
    if tenant is None:
        found = database.rows(_READ.format(""), month)
    else:
        found = database.rows(_READ.format("AND tenant = ?"), month, tenant)
    return [Used(whose, channel, int(n), int(segments)) for whose, channel, n, segments in found]
