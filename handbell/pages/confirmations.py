"""The actions. GET asks for confirmation and changes nothing; POST, to the same address, acts."""

from collections import Counter
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Depends, Request, Response

from channels.address_checks import masked
from handbell import actions, batches, retry_check, tenant_names
from handbell.explaining.notices import apparent_status
from handbell.http.inputs import TheService
from handbell.http.scopes import needs
from handbell.pages import inputs, messages, progress
from handbell.pages.access import OWN_FORM, Anyone, Operator
from handbell.pages.batches import NamedBatch
from handbell.pages.inputs import Form
from handbell.pages.requests import find_delivery, find_request
from handbell.pages.responses import link, page, redirect
from notices.channel import Channel
from notices.delivery import RESOLVED, Delivery
from notices.errors import Conflict, Refusal
from notices.flow import Pause, is_paused
from notices.late_word import first_reason
from notices.scope import Scope
from notices.status import Status
from storage import inbox
from storage.engine import database
from storage.queue import pauses
from storage.reads import summary
from storage.reads.history import Entry

routes = APIRouter()


class PauseScope(NamedTuple):
    """None stands for all."""

    tenant: str | None
    channel: Channel | None


def _to_pause(tenant: str = "", channel: str = "") -> PauseScope:
    typed = inputs.name("tenant", tenant)
    return PauseScope(
        typed and tenant_names.meant(typed), inputs.choice("channel", channel, Channel)
    )


def _to_resume(tenant: str = "", channel: str = "") -> PauseScope:
    typed = inputs.name("tenant", tenant)
    meant = typed and tenant_names.meant_to_resume(typed)
    return PauseScope(meant, inputs.choice("channel", channel, Channel))


ToPause = Annotated[PauseScope, Depends(_to_pause)]
ToResume = Annotated[PauseScope, Depends(_to_resume)]


@routes.get("/deliveries/{id}/retry")
@needs(Scope.OPERATE)
def confirm_retry(request: Request, id: str, viewer: Operator, service: TheService) -> Response:
    entry = find_delivery(id, viewer)
    [answer] = actions.retry_many(service, [id], viewer.key_id, preview=True)
    message = messages.of_entry(entry)
    if isinstance(answer, Refusal):
        refusal = str(answer).removesuffix(".")
        return page(request, "retry", 409, entry=entry, message=message, refusal=refusal)
    if not answer.is_new:
        return redirect(f"/deliveries/{answer.delivery.id}")
    new = answer.delivery
    waits_until = new.due_at if new.due_at > new.updated_at else None
    return page(
        request,
        "retry",
        entry=entry,
        message=message,
        refusal=None,
        waits_until=waits_until,
        may_have_gone=entry.delivery.reason in actions.MAY_HAVE_GONE,
    )


@routes.post("/deliveries/{id}/retry", dependencies=OWN_FORM)
@needs(Scope.OPERATE)
def retry(id: str, viewer: Operator, service: TheService) -> Response:
    return _back_to(actions.retry(service, id, viewer.key_id).delivery, "retried")


@routes.get("/deliveries/{id}/resolve")
@needs(Scope.OPERATE)
def confirm_resolve(request: Request, id: str, viewer: Operator, service: TheService) -> Response:
    entry = find_delivery(id, viewer)
    if entry.delivery.status is not Status.AMBIGUOUS:
        raise Conflict(f"it is {entry.delivery.status}, so there is no doubt to resolve")
    return page(
        request,
        "resolve",
        entry=entry,
        message=messages.of_entry(entry),
        sent_to=_address_to_search_by(entry),
        could_retry=not retry_check.obstacles(service, {id}).get(id),
    )


@routes.post("/deliveries/{id}/resolve", dependencies=OWN_FORM)
@needs(Scope.OPERATE)
def resolve(id: str, viewer: Operator, form: Form) -> Response:
    if form.get("status") not in (Status.DELIVERED, Status.FAILED):
        raise Refusal("the status must be delivered or failed")
    status = Status(form["status"])
    try:
        delivery = actions.resolve(id, status, viewer.key_id)
    except Conflict:
        delivery = find_delivery(id, viewer).delivery
        if (delivery.status, first_reason(delivery)) != (status, RESOLVED):  # Else a double click.
            raise
    return _back_to(delivery, "resolved")


@routes.get("/requests/{id}/withdraw")
@needs(Scope.SEND)
def confirm_withdraw(request: Request, id: str, viewer: Anyone) -> Response:
    stored = find_request(id, viewer)
    now = database.now()
    every = [(delivery, notice) for notice, its in stored.notices for delivery in its]
    return page(
        request,
        "withdraw",
        stored=stored,
        counts=Counter(apparent_status(delivery, notice, now) for delivery, notice in every),
        in_inbox=inbox.count_showing([notice.id for notice, _ in stored.notices]),
        digested=sum(bool(delivery.digest) for delivery, _ in every),
    )


@routes.post("/requests/{id}/withdraw", dependencies=OWN_FORM)
@needs(Scope.SEND)
def withdraw(id: str, viewer: Anyone) -> Response:
    actions.withdraw(id, viewer.tenant, viewer.key_id if viewer.is_operator else None)
    return redirect(f"/requests/{id}?done=withdrawn")


@routes.get("/batch/withdraw")
@needs(Scope.SEND)
def confirm_withdraw_batch(request: Request, batch: NamedBatch) -> Response:
    if batch.withdrawn_at:
        raise Conflict("the batch is withdrawn already")
    return page(request, "withdraw_batch", batch=batch, progress=progress.of(batch))


@routes.post("/batch/withdraw", dependencies=OWN_FORM)
@needs(Scope.SEND)
def withdraw_batch(viewer: Anyone, batch: NamedBatch) -> Response:
    batches.withdraw(batch.tenant, batch.name, viewer.key_id if viewer.is_operator else None)
    return redirect(link("/batch", name=batch.name, tenant=batch.tenant, done="batch_withdrawn"))


@routes.get("/pause")
@needs(Scope.OPERATE)
def confirm_pause(request: Request, viewer: Operator, scope: ToPause) -> Response:
    actions.require_pausable(scope.channel)
    warning = scope.tenant and tenant_names.warning_if_unknown(scope.tenant)
    return page(request, "pause", scope=scope, queued=_queued(scope), warning=warning)


@routes.post("/pause", dependencies=OWN_FORM)
@needs(Scope.OPERATE)
def pause(viewer: Operator, scope: ToPause) -> Response:
    actions.pause(*scope, viewer.key_id)
    return redirect("/?done=paused")


@routes.get("/resume")
@needs(Scope.OPERATE)
def confirm_resume(request: Request, viewer: Operator, scope: ToResume) -> Response:
    within = _pauses_within(scope)
    if not within:
        raise Conflict("there is no such pause to lift")
    return page(request, "resume", scope=scope, pauses=within, queued=_queued(scope))


@routes.post("/resume", dependencies=OWN_FORM)
@needs(Scope.OPERATE)
def resume(viewer: Operator, scope: ToResume) -> Response:
    if _pauses_within(scope):  # None is left for the second of two clicks.
        actions.resume(*scope, viewer.key_id)
    is_covered = is_paused(pauses.current(), scope.tenant or "", scope.channel or "")
    return redirect("/?done=still_paused" if is_covered else "/?done=resumed")


def _pauses_within(scope: PauseScope) -> list[Pause]:
    return [
        pause
        for pause in pauses.current()
        if scope.tenant in (None, pause.tenant) and scope.channel in (None, pause.channel)
    ]


def _address_to_search_by(entry: Entry) -> str | None:
    """A person's is masked. A room's is the id of its conversation."""
    delivery = entry.delivery
    if delivery.address and entry.notice.kind == "person":
        return masked(delivery.channel, delivery.address)
    return delivery.address


def _queued(scope: PauseScope) -> int:
    queues = summary.queues(scope.tenant)
    return sum(queue.queued for queue in queues if scope.channel in (None, queue.channel))


def _back_to(delivery: Delivery, done: str) -> Response:
    return redirect(f"/notices/{delivery.notice_id}?done={done}")
