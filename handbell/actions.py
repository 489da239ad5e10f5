"""What people do to stored work. The command line, HTTP and the pages all come through here."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from actors.service import Service
from handbell import retry_check
from handbell.retry_check import Decisions
from notices import late_word, lifecycle, new_deliveries
from notices.channel import INBOX, QUEUE_OF, Channel
from notices.decision import Wait
from notices.delivery import EXHAUSTED, RESOLVED, RESTORED, SENT_AGAIN, Delivery
from notices.errors import Conflict, NotFound, Refusal
from notices.flow import is_paused
from notices.routing import Skip
from notices.status import SUCCEEDED, NoticeStatus, Status
from storage import last_times
from storage.batching import batches
from storage.change import Change, changing_deliveries, changing_notices
from storage.deleting import erasure_of_tenants
from storage.engine.chunks import chunks
from storage.queue import past_pauses, pauses, renewal
from storage.reads import history, search
from storage.reads.history import Filter

RETRYABLE = (Status.FAILED, Status.SKIPPED)
_BATCH = 200
MAY_HAVE_GONE = (RESOLVED, RESTORED)  # The reasons that a bulk retry must name.
_TOO_LATE = SUCCEEDED | {Status.SENDING, Status.AMBIGUOUS}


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
    decisions = retry_check.decisions(service, seen)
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
    return [reason for reason in MAY_HAVE_GONE if reason not in wanted.reason]


def _replacement(
    change: Change, id: str, decisions: Decisions, operator: str, spared: Collection[str]
) -> Delivery | Refusal:
    old = change.deliveries.get(id)
    if old is None:
        return NotFound("no delivery has that id")
    if old.status not in RETRYABLE:
        return Conflict(f"it is {old.status}, and only failed or skipped deliveries are retried")
    notice = change.notice_of(old)
    obstacle = retry_check.obstacle(old, notice, change.deliveries, decisions, change.now)
    if isinstance(obstacle, Skip):
        return Conflict(f"it would be skipped again ({obstacle.reason}): {obstacle.explanation}")
    if obstacle:
        return Conflict(obstacle)
    if old.reason in spared:
        return Conflict(f"it may have been sent; to retry it, add --reason {old.reason}")
    terms, decision = decisions[id]
    assert not isinstance(decision, Skip)
    if isinstance(decision, Wait):
        again = new_deliveries.retried(old, terms, decision.route, operator, change.now)
        return lifecycle.until_quiet_hours_end(again, decision.until, change.now)
    return new_deliveries.retried(old, terms, decision, operator, change.now)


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
    return chunks(search.oldest_first(wanted, _BATCH), _BATCH)


def require_pausable(channel: Channel | None) -> None:
    if channel and channel not in QUEUE_OF:
        raise Refusal.at("channel", f"{channel} has no queue to pause")


def pause(tenant: str | None, channel: Channel | None, operator: str) -> None:
    require_pausable(channel)
    pauses.add(tenant or "", channel or "", operator)


def resume(tenant: str | None, channel: Channel | None, operator: str | None = None) -> Resumption:
    """Lifts the pauses within that scope, and ends the waits that providers asked for there."""
    scope = (tenant or "", channel or "")
    if tenant in erasure_of_tenants.unfinished():
        raise Conflict("that tenant is being erased, and stays paused until it is gone")
    with past_pauses.keeping_those_lifted(operator):
        lifted = erasure_of_tenants.lift_other_pauses(*scope)
    if not lifted and is_paused(pauses.current(), *scope):
        raise Conflict("a wider pause covers that; `handbell status` lists the pauses")
    return Resumption(lifted, renewal.end_waits(tenant, channel))
