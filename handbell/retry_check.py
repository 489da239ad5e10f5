"""Whether a delivery can be retried. The retry asks this, and so does all that offers one."""

from collections.abc import Collection, Mapping, Sequence

from actors.service import Service
from notices import late_word
from notices.decision import Decision
from notices.delivery import Delivery
from notices.routing import Skip
from notices.status import CLOSED, NoticeStatus
from notices.terms import UNRECORDED, Terms
from storage import wishes
from storage.batching import batch_members, batches
from storage.reads import history
from storage.reads.history import DeliverySnapshot
from storage.records import NoticeState

Decisions = dict[str, tuple[Terms, Decision]]  # By delivery.
Obstacle = str | Skip  # A clause that says why not, or the skip that a retry would meet.


def decisions(service: Service, found: Sequence[DeliverySnapshot]) -> Decisions:
    """This runs the adapters' code, which must not happen under a lock."""
    adapters = service.installed.for_deliveries(one.delivery for one in found)
    routed = [(d.tenant, who, adapters.reach(d.channel, d.tenant, who)) for d, _, _, who in found]
    wished = wishes.read(routed, service.settings.people)
    unrecorded = [one.delivery.id for one in found if one.delivery.terms is UNRECORDED]
    types = {entry.delivery.id: entry.request.type for entry in history.entries_of(unrecorded)}
    decided = {}
    for (delivery, _, now, _), (tenant, recipient, route) in zip(found, routed, strict=True):
        terms, due_at = delivery.terms, max(now, delivery.first_due_at)
        if name := types.get(delivery.id):
            notice_type = service.settings.types.get(name)
            terms = notice_type.terms(name) if notice_type else Terms(type=name, category=name)
        decision = wished.decide(tenant, recipient, delivery.channel, terms, route, due_at)
        decided[delivery.id] = terms, decision
    return decided


def obstacle(
    old: Delivery,
    notice: NoticeState,
    siblings: Mapping[str, Delivery],
    decided: Decisions,
    now: float,
) -> Obstacle | None:
    """All but its own status, so it can also be asked of one that has yet to fail."""
    if gone := _gone_out(old, siblings):
        which = "it" if gone is old else "an earlier delivery of this message"
        word = late_word.contradiction(gone)
        return f"the provider reported {which} as {word}, so a retry would repeat it"
    if notice.status in CLOSED:
        return f"its notice was {notice.status}"
    if old.has_expired(now):
        return "its request has expired"
    batch = batches.get(old.tenant, old.batch) if old.batch else None
    if batch and batch.withdrawn_at:
        return f"its notice was {NoticeStatus.WITHDRAWN}"
    if batch and batch_members.latest_notice(batch, notice.recipient) != notice.id:
        return "its recipient has since been submitted to the batch again"
    terms, decision = decided[old.id]
    if terms.is_sensitive:
        return "its type is sensitive, so its words are gone; make a new request"
    return decision if isinstance(decision, Skip) else None


def obstacles(service: Service, ids: Collection[str]) -> dict[str, Obstacle | None]:
    """As things stand, with no lock taken. It leaves out any that was retried or purged."""
    seen, siblings = history.peek(ids), history.with_siblings(ids)
    decided, retried = decisions(service, seen), {one.retry_of for one in siblings.values()}
    return {
        old.id: obstacle(old, notice, siblings, decided, now)
        for old, notice, now, _ in seen
        if old.id not in retried
    }


def _gone_out(last: Delivery, siblings: Mapping[str, Delivery]) -> Delivery | None:
    """This delivery, or one that it is a retry of, if the provider says that it went after all."""
    delivery: Delivery | None = last
    while delivery and not late_word.went_out(delivery):
        delivery = siblings.get(delivery.retry_of or "")
    return delivery
