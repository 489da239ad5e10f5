"""What people do to stored work. The command line, HTTP and the pages all come through here."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from actors.service import Service
from notices import late_word, lifecycle
from notices.channel import INBOX, QUEUE_OF, Channel
from notices.decision import Decision, Wait
from notices.delivery import EXHAUSTED, RESOLVED, RESTORED, SENT_AGAIN, Delivery
from notices.errors import Conflict, NotFound, Refusal
from notices.flow import is_paused
from notices.routing import Skip
from notices.status import CLOSED, SUCCEEDED, NoticeStatus, Status
from notices.terms import UNRECORDED, Terms
from storage import batch_members, batches, erasure_of_tenants, last_times, wishes
from storage.change import Change, changing_deliveries, changing_notices
from storage.engine.paging import pages
from storage.queue import pauses, renewal
from storage.reads import history, search
from storage.reads.history import DeliverySnapshot, Filter

RETRYABLE = (Status.FAILED, Status.SKIPPED)
_BATCH = 200
_MAY_HAVE_GONE = (RESOLVED, RESTORED)  # The reasons that a bulk retry must name.
_TOO_LATE = SUCCEEDED | {Status.SENDING, Status.AMBIGUOUS}


Decisions = dict[str, tuple[Terms, Decision]]  # By delivery.


class Withdrawal(NamedTuple):
    cancelled: list[str]
    too_late: list[str]  # Sent, being sent or in doubt.
    hidden: list[str]  # Console deliveries that were not yet due, and now never show.


class Retry(NamedTuple):
    delivery: Delivery  # The new one.
    is_new: bool  # False if it had been asked for before.


class Resumption(NamedTuple):
    lifted: int  # Pauses.
    waits_ended: int  # Of connections and deliveries that had met a 429 or a daily limit.


def withdraw(request_id: str, tenant: str | None = None, operator: str | None = None) -> Withdrawal:
    """`operator` is None where a tenant withdraws its own request."""
    stored = history.request_by_id(request_id, tenant)
    if stored is None:
        raise NotFound("no request has that id")
    closed_at = {notice.id: notice.closed_at for notice, _ in stored.notices}
    answer = Withdrawal([], [], [])
    with changing_notices(closed_at) as change:
        change.call_off(closed_at, NoticeStatus.WITHDRAWN, operator)
        for id, delivery in sorted(change.deliveries.items()):
            never_due = (closed_at[delivery.notice_id] or change.now) < delivery.due_at
            if delivery.when_unsure == SENT_AGAIN:
                answer.too_late.append(id)
            elif delivery.digest:
                answer.too_late.extend(_carriers(delivery.digest))
            elif delivery.status is Status.CANCELLED:
                answer.cancelled.append(id)
            elif delivery.channel is INBOX and never_due:
                answer.hidden.append(id)
            elif delivery.status in _TOO_LATE:
                answer.too_late.append(id)
    return answer


def _carriers(digest_id: str) -> list[str]:
    digest = history.request_with_notice(digest_id)
    return [of_notice[-1].id for _, of_notice in digest.notices] if digest else []


def retry(service: Service, id: str, operator: str) -> Retry:
    [answer] = retry_many(service, [id], operator)
    if isinstance(answer, Refusal):
        raise answer
    return answer


def retry_many(
    service: Service,
    ids: Sequence[str],
    operator: str,
    preview: bool = False,
    spared: Collection[str] = (),
) -> list[Retry | Refusal]:
    """A delivery whose reason is among `spared` is refused."""
    answers: list[Retry | Refusal] = []
    seen = history.peek(ids)
    decisions = _decisions(service, seen)
    # Or someone who was skipped could be retried and submitted again at once.
    in_batches = {(d.tenant, d.batch) for d, _, _, _ in seen if d.batch}
    with changing_deliveries(ids, first=batches.locking(in_batches)) as change:
        earlier = {d.retry_of: d for d in change.deliveries.values() if d.retry_of}
        for id in ids:
            found = earlier.get(id) or _replacement(change, id, decisions, operator, spared)
            answers.append(found if isinstance(found, Refusal) else Retry(found, id not in earlier))
            if isinstance(found, Delivery) and id not in earlier and not preview:
                earlier[id] = found
                change.save(found, f"A retry of {id}.", operator)
                # Its last ticket, if still unused, would make a dead letter.
                change.save(lifecycle.without_last_ticket(change.deliveries[id]))
        if not preview and EXHAUSTED in map(late_word.first_reason, change.deliveries.values()):
            last_times.set_now(last_times.STALE_DEAD_LETTERS)
    return answers


def spared_by(wanted: Filter) -> Collection[str]:
    """The reasons that a bulk retry leaves out, as such a message may have been sent."""
    return [reason for reason in _MAY_HAVE_GONE if reason not in wanted.reason]


def _decisions(service: Service, found: Sequence[DeliverySnapshot]) -> Decisions:
    """This runs the adapters' code, which must not happen under a lock."""
    adapters = service.installed.for_deliveries(one.delivery for one in found)
    routed = [(d.tenant, who, adapters.reach(d.channel, d.tenant, who)) for d, _, _, who in found]
    wished = wishes.read(routed, service.settings.people)
    unrecorded = [one.delivery.id for one in found if one.delivery.terms is UNRECORDED]
    types = {entry.delivery.id: entry.request.type for entry in history.entries_of(unrecorded)}
    decisions = {}
    for (delivery, _, now, _), (tenant, recipient, route) in zip(found, routed, strict=True):
        terms, due_at = delivery.terms, max(now, delivery.first_due_at)
        if name := types.get(delivery.id):
            notice_type = service.settings.types.get(name)
            terms = notice_type.terms(name) if notice_type else Terms(type=name, category=name)
        decision = wished.decide(tenant, recipient, delivery.channel, terms, route, due_at)
        decisions[delivery.id] = terms, decision
    return decisions


def _replacement(
    change: Change, id: str, decisions: Decisions, operator: str, spared: Collection[str]
) -> Delivery | Refusal:
    old = change.deliveries.get(id)
    if old is None:
        return NotFound("no delivery has that id")
    notice = change.notice_of(old)
    if old.status not in RETRYABLE:
        return Conflict(f"it is {old.status}, and only failed or skipped deliveries are retried")
    if gone := _gone_out(change, old):
        which = "it" if gone is old else "an earlier delivery of this message"
        word = late_word.contradiction(gone)
        return Conflict(f"the provider reported {which} as {word}, so a retry would repeat it")
    if old.reason in spared:
        return Conflict(f"it may have been sent; to retry it, add --reason {old.reason}")
    if notice.status in CLOSED:
        return Conflict(f"its notice was {notice.status}")
    if old.has_expired(change.now):
        return Conflict("its request has expired")
    batch = batches.get(old.tenant, old.batch) if old.batch else None
    if batch and batch_members.latest_notice(batch, notice.recipient) != notice.id:
        return Conflict("its recipient has since been submitted to the batch again")
    terms, decision = decisions[id]
    if terms.is_sensitive:
        return Conflict("its type is sensitive, so its words are gone; make a new request")
    if isinstance(decision, Skip):
        return Conflict(f"it would be skipped again ({decision.reason}): {decision.explanation}")
    if isinstance(decision, Wait):
        again = lifecycle.retried(old, terms, decision.route, operator, change.now)
        return lifecycle.until_quiet_hours_end(again, decision.until, change.now)
    return lifecycle.retried(old, terms, decision, operator, change.now)


def _gone_out(change: Change, last: Delivery) -> Delivery | None:
    """This delivery, or one that it is a retry of, if the provider says that it went after all."""
    delivery: Delivery | None = last
    while delivery and not late_word.went_out(delivery):
        delivery = change.deliveries.get(delivery.retry_of or "")
    return delivery


def resolve(id: str, status: Status, operator: str) -> Delivery:
    [answer] = resolve_many([id], status, operator)
    if isinstance(answer, Refusal):
        raise answer
    return answer


def resolve_many(ids: Sequence[str], status: Status, operator: str) -> list[Delivery | Refusal]:
    assert status in (Status.DELIVERED, Status.FAILED)
    answers: list[Delivery | Refusal] = []
    with changing_deliveries(ids) as change:
        for id in ids:
            was = change.deliveries.get(id)
            if was is None:
                answers.append(NotFound("no delivery has that id"))
            elif was.status is not Status.AMBIGUOUS:
                answers.append(
                    Conflict(f"it is {was.status}, and only ambiguous ones are resolved")
                )
            else:
                delivery = lifecycle.ended_by(was, operator, status, RESOLVED)
                change.save(delivery, "Resolved by an operator.", operator)
                answers.append(delivery)
    return answers


def matching(wanted: Filter, statuses: Sequence[Status]) -> Iterator[list[str]]:
    """Ids for a bulk action, oldest first, in batches that are read as they are needed."""
    if not set(wanted.status) <= set(statuses):
        raise Refusal.at("status", f"this applies only to {' or '.join(statuses)} deliveries")
    wanted = wanted._replace(status=wanted.status or tuple(statuses))
    return pages(search.oldest_first(wanted, _BATCH), _BATCH)


def pause(tenant: str | None, channel: Channel | None, operator: str) -> None:
    if channel and channel not in QUEUE_OF:
        raise Refusal.at("channel", f"{channel} has no queue to pause")
    pauses.add(tenant or "", channel or "", operator)


def resume(tenant: str | None, channel: Channel | None) -> Resumption:
    """Lifts the pauses within that scope, and ends the waits that providers asked for there."""
    scope = (tenant or "", channel or "")
    if tenant in erasure_of_tenants.unfinished():
        raise Conflict("that tenant is being erased, and stays paused until it is gone")
    lifted = erasure_of_tenants.lift_other_pauses(*scope)
    if not lifted and is_paused(pauses.current(), *scope):
        raise Conflict("a wider pause covers that; `handbell status` lists the pauses")
    return Resumption(lifted, renewal.end_waits(tenant, channel))
