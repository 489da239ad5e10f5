"""A request and its notices: what each recipient got, and why."""

from typing import NamedTuple

from fastapi import APIRouter, Request, Response

from handbell.explaining.circumstances import Circumstances
from handbell.explaining.deliveries import explain
from handbell.explaining.notices import explain_notice
from handbell.explaining.reasons import Reader, skip_in_words
from handbell.explaining.timelines import adds_to, timeline
from handbell.explaining.waits import Coming, forecast
from handbell.http.inputs import TheService, found
from handbell.http.scopes import needs
from handbell.pages import messages
from handbell.pages.access import Anyone, Viewer
from handbell.pages.responses import framed_mail, page, redirect
from handbell.views import channels_view
from notices.channel import INBOX
from notices.delivery import Delivery, Event
from notices.routing import Skip
from notices.scope import Scope
from notices.status import CLOSED, NoticeStatus, Status
from storage import inbox
from storage.engine import database
from storage.reads import history
from storage.reads.history import Entry
from storage.records import NoticeRecord, StoredRequest

routes = APIRouter()

_MAY_BE_TRIED = (Status.QUEUED, Status.SENDING, Status.AMBIGUOUS)


class Account(NamedTuple):
    """All that the page tells of one delivery."""

    delivery: Delivery
    explanation: str
    events: list[Event]
    dropped: int  # Events that are no longer kept.
    coming: Coming | None
    retried_as: str | None
    can_retry: bool


@routes.get("/requests/{id}")
@needs(Scope.READ)
def request_page(request: Request, id: str, viewer: Anyone, service: TheService) -> Response:
    stored = find_request(id, viewer)
    every = [delivery for _, its in stored.notices for delivery in its]
    return page(
        request,
        "request",
        stored=stored,
        explanations={one.id: _explained(stored, one, its) for one, its in stored.notices},
        can_withdraw=_is_worth_withdrawing(stored, Circumstances(service, viewer.reader, every)),
        now=database.now(),
    )


@routes.get("/notices/{id}")
@needs(Scope.READ)
def notice_page(request: Request, id: str, viewer: Anyone, service: TheService) -> Response:
    stored = found(history.request_with_notice(id, viewer.tenant), "notice")
    [(notice, deliveries)] = stored.notices
    circumstances = Circumstances(service, viewer.reader, deliveries)
    retries = {delivery.retry_of: delivery for delivery in deliveries}
    is_superseded = notice.status == NoticeStatus.SUPERSEDED
    return page(
        request,
        "notice",
        request=stored.request,
        notice=notice,
        explanation=_explained(stored, notice, deliveries),
        successor=history.successor_of(notice) if is_superseded else None,
        routing=_routing(notice, viewer.reader),
        accounts=[_account(one, notice, retries.get(one.id), circumstances) for one in deliveries],
        messages=messages.of_notice(notice, deliveries),
        carried=history.count_carried_by(notice.id),
        can_withdraw=_is_worth_withdrawing(stored, circumstances),
        inbox=INBOX,
        adds_to=adds_to,
        now=circumstances.now,
    )


@routes.get("/deliveries/{id}")
@needs(Scope.READ)
def delivery_page(id: str, viewer: Anyone) -> Response:
    return redirect(f"/notices/{find_delivery(id, viewer).notice.id}#{id}")


@routes.get("/deliveries/{id}/html")
@needs(Scope.READ)
def mail_as_html(id: str, viewer: Anyone) -> Response:
    message = messages.of_entry(find_delivery(id, viewer))
    return framed_mail(found(message.mail if message else None, "mail").html)


def find_request(id: str, viewer: Viewer) -> StoredRequest:
    return found(history.request_by_id(id, viewer.tenant), "request")


def find_delivery(id: str, viewer: Viewer) -> Entry:
    return found(history.entry(id, viewer.tenant), "delivery")


def _is_worth_withdrawing(stored: StoredRequest, circumstances: Circumstances) -> bool:
    """Whether that would take a notice out of an inbox, or prevent an attempt or a retry."""
    standing = [(notice, its) for notice, its in stored.notices if notice.status not in CLOSED]
    deliveries = [delivery for _, its in standing for delivery in its]
    return (
        any(notice.in_inbox and not notice.archived_at for notice, _ in standing)
        # One that was superseded shows until its replacement does.
        or inbox.count_showing([notice.id for notice, _ in stored.notices]) > 0
        or any(delivery.status in _MAY_BE_TRIED for delivery in deliveries)
        or any(circumstances.can_retry(delivery) for delivery in deliveries)
    )


def _explained(stored: StoredRequest, notice: NoticeRecord, deliveries: list[Delivery]) -> str:
    return explain_notice(stored.request, notice, deliveries, channels_view(notice.channels))


def _routing(notice: NoticeRecord, reader: Reader) -> list[tuple[str, str, str]]:
    """Each channel's verdict, the channel, and why."""
    selected = f"Offered, and able to reach this {notice.kind} when the request was accepted."
    return sorted(
        (
            routed["resolution"],
            channel,
            skip_in_words(Skip(routed["reason"] or "", routed["explanation"] or selected), reader),
        )
        for channel, routed in channels_view(notice.channels).items()
    )


def _account(
    delivery: Delivery, notice: NoticeRecord, retry: Delivery | None, circumstances: Circumstances
) -> Account:
    is_queued = delivery.status is Status.QUEUED
    return Account(
        delivery=delivery,
        explanation=explain(delivery, notice, circumstances),
        events=timeline(delivery, notice, retry, circumstances),
        dropped=delivery.event_count - len(circumstances.events[delivery.id]),
        coming=forecast(delivery, notice, circumstances).coming if is_queued else None,
        retried_as=retry.id if retry else None,
        can_retry=circumstances.can_retry(delivery),
    )
