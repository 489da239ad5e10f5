"""A person: their preferences, what stops their addresses, and their latest notices."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from fastapi import APIRouter, Request, Response

from actors.service import Service
from channels.address_checks import CHANNEL_OF, AddressChecks, masked
from handbell.http.inputs import TheService, found
from handbell.http.scopes import needs
from handbell.pages import inputs, rows
from handbell.pages.access import Anyone, Viewer, tenant_asked_for
from handbell.pages.responses import page
from notices.channel import Channel
from notices.decision import skip_for
from notices.people import EVERY_CATEGORY, Person, completed
from notices.request import Recipient
from notices.routing import Route, Skip
from notices.scope import Scope
from notices.suppression import Suppression
from storage import people, suppressions
from storage.engine import database
from storage.reads import history, search

routes = APIRouter()

_NOTICES = 20


class Stop(NamedTuple):
    channel: Channel
    masked_address: str
    skip: Skip


# The id is in the query, since a browser would rewrite a path that held one such as "..".
@routes.get("/people")
@needs(Scope.PEOPLE)
def person_page(
    request: Request, viewer: Anyone, service: TheService, id: str = "", tenant: str = ""
) -> Response:
    id = found(inputs.name("id", id), "person")
    tenant = tenant_asked_for(viewer, tenant)
    record = people.get(tenant, id)
    latest = search.latest_notices("person", id, (tenant,), _NOTICES)
    requests = [stored for one in latest if (stored := history.request_with_notice(one, tenant))]
    found(record or requests or None, "person")
    as_stored = completed(Recipient("person", id), record)
    recipients = [as_stored, *(stored.notices[0][0].recipient for stored in requests)]
    return page(
        request,
        "person",
        tenant=tenant,
        person=record or Person(id),
        is_stored=record is not None,
        defaults=service.settings.people,
        every_category=EVERY_CATEGORY,
        addresses={
            channel: masked(channel, address)
            for channel in CHANNEL_OF.values()
            if (address := as_stored.address_on(channel))
        },
        stops=_stops(service, tenant, recipients, viewer),
        requests=requests,
        now=database.now(),
        rows=rows.of([one for stored in requests for one in stored.notices[0][1]]),
        has_more=len(latest) == _NOTICES,
    )


def _stops(
    service: Service, tenant: str, recipients: Sequence[Recipient], viewer: Viewer
) -> list[Stop]:
    # Two spellings of one mailbox have the same suppressions.
    distinct = {
        suppressions.digest_of(address): (address, channel)
        for address, channel in _addresses(service, tenant, recipients)
    }
    channel_of = dict(distinct.values())
    return [
        Stop(channel_of[address], masked(channel_of[address], address), skip_for(one))
        for address, in_force in suppressions.read(channel_of).items()
        for one in in_force
        if _is_shown(one, tenant, viewer)
    ]


def _addresses(
    service: Service, tenant: str, recipients: Sequence[Recipient]
) -> Iterator[tuple[str, Channel]]:
    """As each adapter spells them; or, where it would not send, as a record would hold them."""
    adapters = service.installed.for_tenants([tenant])
    checks = AddressChecks(service.settings.channels)
    for recipient in dict.fromkeys(recipients):
        for channel in CHANNEL_OF.values():
            if not (given := recipient.address_on(channel)):
                continue
            if isinstance(route := adapters.reach(channel, tenant, recipient), Route):
                yield route.address, channel
            else:
                with suppress(ValueError):
                    yield checks.read(channel, given), channel


def _is_shown(suppression: Suppression, tenant: str, viewer: Viewer) -> bool:
    """Or a tenant could learn about any address by storing it."""
    if suppression.tenant:
        return suppression.tenant == tenant
    return viewer.is_operator or suppression.caused_by == tenant
