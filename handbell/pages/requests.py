"""A request and its notices: what each recipient got, and why."""

from typing import NamedTuple

from fastapi import APIRouter, Request, Response

from actors.service import Service
from handbell import actions
from handbell.explain import explain
from handbell.http.inputs import TheService, found
from handbell.http.scopes import needs
from handbell.pages import messages
from handbell.pages.access import Anyone, Viewer
from handbell.pages.responses import framed_mail, page, redirect
from handbell.pages.wording import without_commands
from handbell.views import channels_view
from notices.delivery import Delivery, Event
from notices.scope import Scope
from notices.status import CLOSED
from storage.engine import database
from storage.reads import history
from storage.reads.history import Entry
from storage.records import NoticeRecord, StoredRequest

routes = APIRouter()


class Account(NamedTuple):
    """All that the page tells of one delivery."""

    delivery: Delivery
    explanation: str
    events: list[Event]
    retried_as: str | None


@routes.get("/requests/{id}")
@needs(Scope.READ)
def request_page(request: Request, id: str, viewer: Anyone) -> Response:
    stored = find_request(id, viewer)
    is_open = any(notice.status not in CLOSED for notice, _ in stored.notices)
    return page(request, "request", stored=stored, can_withdraw=is_open)


@routes.get("/notices/{id}")
@needs(Scope.READ)
def notice_page(request: Request, id: str, viewer: Anyone, service: TheService) -> Response:
    stored = found(history.request_with_notice(id, viewer.tenant), "notice")
    [(notice, deliveries)] = stored.notices
    retries = {delivery.retry_of: delivery.id for delivery in deliveries}
    return page(
        request,
        "notice",
        request=stored.request,
        notice=notice,
        routing=channels_view(notice.channels),
        accounts=[_account(one, notice, retries.get(one.id), viewer) for one in deliveries],
        messages=messages.of_notice(notice, deliveries),
        carried=history.count_carried_by(notice.id),
        is_open=notice.status not in CLOSED,
        retryable=_retryable(service, deliveries, viewer),
        now=database.now(),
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


def _retryable(service: Service, deliveries: list[Delivery], viewer: Viewer) -> list[str | None]:
    """A button is offered only where it would work."""
    ids = [delivery.id for delivery in deliveries if delivery.status in actions.RETRYABLE]
    if not ids or not viewer.is_operator:
        return []
    answers = actions.retry_many(service, ids, viewer.key_id, preview=True)
    return [a.delivery.retry_of for a in answers if isinstance(a, actions.Retry) and a.is_new]


def _account(
    delivery: Delivery, notice: NoticeRecord, retried_as: str | None, viewer: Viewer
) -> Account:
    events = history.events(delivery.id)
    if not viewer.is_operator:
        delivery = delivery._replace(operator=None)
        events = [event._replace(operator=None) for event in events]
    return Account(delivery, without_commands(explain(delivery, notice)), events, retried_as)
