"""Takes requests in. The command line and HTTP both come through here."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from actors.service import Service
from channels import catalog
from handbell import tenant_names
from notices.audience import Audience, audience_of
from notices.decision import Wishes
from notices.errors import Conflict, Refusal, Unavailable
from notices.plan import Plan, plan
from notices.request import Request
from notices.routing import Route
from notices.settings import HttpSettings
from storage import intake, last_times, people, restores, suppressions
from storage.engine import database
from storage.reads import history
from storage.records import StoredRequest

log = logging.getLogger(__name__)

_SET_UP_FAULTS = {"no_credentials", "no_mapping"}
_WARNING_INTERVAL_SECONDS = 60
_warned_at: dict[str, float] = {}
_LOOK_EVERY_SECONDS = 1
_next_look_at = 0.0


class Submission(NamedTuple):
    stored: StoredRequest
    is_new: bool


def submit(service: Service, request: Request) -> Submission:
    [answer] = submit_many(service, [request])
    if isinstance(answer, Refusal):
        raise answer
    return answer


def submit_many(service: Service, requests: Sequence[Request]) -> list[Submission | Refusal]:
    """Stores the good ones in one transaction, and answers for each in order."""
    look_for_a_restore()
    plans = plan_many(service, requests)
    good = [one for one in plans if isinstance(one, Plan)]
    each_stored = iter(intake.store(good) if good else [])
    answers: list[Submission | Refusal] = []
    accepted = []
    for request, one in zip(requests, plans, strict=True):
        if isinstance(one, Refusal):
            answers.append(repeat_or_refusal(request, one))
        elif isinstance(stored := next(each_stored), Conflict):
            answers.append(repeat_or_refusal(request, stored))
        else:
            answers.append(Submission(stored, True))
            accepted.append(one)
    warn_of_skips(accepted)
    return answers


def plan_only(service: Service, request: Request) -> Plan:
    """Refuses as `submit` does, but looks no key up and stores nothing."""
    [one] = plan_many(service, [request])
    if isinstance(one, Refusal):
        raise one
    return one


def plan_many(service: Service, requests: Sequence[Request]) -> list[Plan | Refusal]:
    return [planner() for planner in planners(service, requests)]


def store_planned(one: Plan) -> StoredRequest:
    """For a request that has no key."""
    look_for_a_restore()
    [stored] = intake.store([one])
    if isinstance(stored, Conflict):
        raise stored
    return stored


def preview(service: Service, request: Request) -> tuple[StoredRequest, Plan]:
    """What would be stored and sent."""
    one = plan_only(service, request)
    return intake.preview(one, time.time()), one


def look_for_a_restore() -> None:
    """Or a request that came in just after one would be kept back with what the backup holds."""
    global _next_look_at
    if time.monotonic() >= _next_look_at:
        restores.noticed_at()
        _next_look_at = time.monotonic() + _LOOK_EVERY_SECONDS


def planners(service: Service, requests: Sequence[Request]) -> list[Callable[[], Plan | Refusal]]:
    """Reads their people and suppressions, for all at once. Each call then renders one request."""
    settings = service.settings
    adapters = service.installed.for_tenants({request.tenant for request in requests})
    stored = people.read(
        {(one.tenant, to.person) for one in requests for to in one.to if to.person}
    )
    audiences: list[Audience | Refusal] = []
    for request in requests:
        try:
            tenant_names.require_storable(request.tenant)
            audience = audience_of(request, settings.types, stored, adapters.reach)
            _require_a_way_to_unsubscribe(audience, settings.http)
            audiences.append(audience)
        except Refusal as refusal:
            audiences.append(refusal)
    reached = [one for one in audiences if isinstance(one, Audience)]
    addresses = {address for one in reached for address in one.addresses()}
    wishes = Wishes(settings.people, stored, suppressions.read(addresses))
    # Only quiet hours need the time, and asking the database for it has its cost.
    now = database.now() if addresses and wishes.may_have_quiet_hours() else time.time()
    return [partial(_planned, one, wishes, now) for one in audiences]


def _require_a_way_to_unsubscribe(audience: Audience, http: HttpSettings) -> None:
    request = audience.request
    if not request.batch or http.has_secure_public_url:
        return
    is_mailed = any(
        catalog.DECLARATIONS[channel].as_mail and isinstance(route, Route)
        for member in audience.members
        for channel, route in member.routes.items()
    )
    if is_mailed and not audience.type.terms(request.type).is_required:
        raise Refusal.at(
            "batch",
            "its mail needs an unsubscribe link; set [http] public_url to an https:// "
            "address, or required = true on a type that people must get",
        )


def _planned(audience: Audience | Refusal, wishes: Wishes, now: float) -> Plan | Refusal:
    if isinstance(audience, Refusal):
        return audience
    try:
        return plan(audience, wishes, now, catalog.render)
    except Refusal as refusal:
        return refusal


def repeat_or_refusal(request: Request, refusal: Refusal) -> Submission | Refusal:
    # A repeat gets its first answer even if the config has changed so that it would be refused.
    first = history.request_by_key(request.tenant, request.key) if request.key else None
    # An erasure leaves no fingerprint. And the type may have become sensitive, or ceased to be.
    alike = {None, request.fingerprint(), request.fingerprint(True)} if first else set()
    if first and first.request.fingerprint in alike:
        return Submission(first._replace(request=first.request._replace(key=request.key)), False)
    return refusal


def warn_of_skips(plans: list[Plan]) -> None:
    causes = {
        (channel, resolution.reason): one.request.tenant
        for one in plans
        for notice in one.notices
        for channel, resolution in notice.resolutions.items()
        if resolution.reason in _SET_UP_FAULTS
    }
    for (channel, reason), tenant in causes.items():
        cause, now = f"skip:{channel}:{reason}", time.monotonic()
        if cause in _warned_at and now - _warned_at[cause] < _WARNING_INTERVAL_SECONDS:
            continue
        _warned_at[cause] = now
        fields = {"stage": "intake", "channel": channel, "reason": reason, "tenant": tenant}
        with suppress(Unavailable):  # They are stored, and the caller must hear so.
            if last_times.set_if_older(cause, _WARNING_INTERVAL_SECONDS):
                log.warning("deliveries are being skipped", extra=fields)
