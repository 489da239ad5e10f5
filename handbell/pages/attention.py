"""What needs attention. Each count comes from the filter that its link carries."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from actors.service import Service
from handbell.pages import filters
from handbell.pages.access import Viewer
from handbell.pages.responses import link
from handbell.pages.wording import duration
from handbell.plurals import counted
from notices.channel import QUEUE_OF, TRAITS, Channel, connection_name
from notices.delivery import NEXT_DAY, OVER_LIMIT
from notices.status import Status
from notices.terms import Priority
from notices.times import when
from reconcile import unwanted
from storage import hook_confirmations, restores, workers
from storage.engine import database
from storage.queue import connections, daily_segments, exhausted, pauses
from storage.reads import search
from storage.reads.search import Filter
from storage.reads.summary import Queue
from storage.webhooks import standing

_LATE_SECONDS = 300


class Link(NamedTuple):
    text: str
    address: str


class Concern(NamedTuple):
    tone: str
    label: str
    what: str
    why: str
    links: Sequence[Link] = ()


def everything(service: Service, viewer: Viewer, queues: Sequence[Queue]) -> list[Concern]:
    own = filters.of_tenant(viewer.tenant)
    # A tenant sees its own connections, and those of the platform that it is waiting on.
    waited_on = {queue.channel for queue in queues}
    channels = [c for c in QUEUE_OF if TRAITS[c].is_tenants_own or c in waited_on]
    return [
        *_stops(viewer, own),
        *_doubts(own),
        *_exhausted(service, viewer, own),
        *_connections(own, channels),
        *_pauses(viewer, viewer.tenant, list(QUEUE_OF)),
        *_late(own, queues),
        *_limits(own),
        *(_for_operators(service) if viewer.is_operator else ()),
    ]


def holding_back(viewer: Viewer, batch: Filter, channels: Collection[Channel]) -> list[Concern]:
    """What stands in the way of a batch that has deliveries queued on these channels."""
    if not channels:
        return []
    return [
        *_stops(viewer, batch),
        *_connections(batch, channels),
        *_pauses(viewer, batch.tenant[0], channels),
        *_limits(batch),
    ]


def _stops(viewer: Viewer, among: Filter) -> Iterator[Concern]:
    if not workers.live():
        why = "Requests are kept, but nothing is sent until one starts."
        yield Concern("bad", "stopped", "No worker is running", why)
    if restores.noticed_at() is not None:
        step = "runs handbell restored" if viewer.is_operator else "has seen to it"
        why = (
            "What it holds as open may have been sent since, "
            f"and is kept back until an operator {step}."
        )
        queued = _review(among._replace(status=(Status.QUEUED,)), "queued")
        yield Concern("bad", "restored", "The database was restored from a backup", why, queued)


def _doubts(among: Filter) -> Iterator[Concern]:
    wanted = among._replace(status=(Status.AMBIGUOUS,))
    if count := search.count(wanted):
        what = f"{counted(count, 'delivery is', 'deliveries are')} in doubt"
        why = "What may have been sent is not sent again without proof."
        yield Concern("warn", "ambiguous", what, why, [_link(count, wanted)])


def _exhausted(service: Service, viewer: Viewer, among: Filter) -> Iterator[Concern]:
    but_not = unwanted.exhausted(service.installed)
    wanted = exhausted.AWAITING_RETRY._replace(tenant=among.tenant, but_not=but_not)
    if count := search.count(wanted):
        what = f"{counted(count, 'delivery', 'deliveries')} ran out of attempts"
        why = "An operator can still retry what is counted here."
        if viewer.is_operator:
            why = "Retry what should still go. Dismiss the rest: handbell dead-letters --clear."
        yield Concern("bad", "exhausted", what, why, [_link(count, wanted)])


def _connections(among: Filter, channels: Collection[Channel]) -> Iterator[Concern]:
    now = database.now()
    used = {connection_name(channel, tenant) for channel in channels for tenant in among.tenant}
    for one in connections.held_or_waiting():
        if among.tenant and one.name not in used:
            continue
        channel, _, owner = one.name.partition("/")
        tenant = (owner,) if owner else among.tenant
        behind = among._replace(status=(Status.QUEUED,), channel=(channel,), tenant=tenant)
        queued = _review(behind, "queued")
        if one.held_since is not None:
            why = (
                f"Held for {duration(now - one.held_since)}. "
                "The hold lifts when a probe gets through, or the credentials are replaced."
            )
            yield Concern(
                "bad", "held", f"The connection {one.name} is held: {one.held_code}", why, queued
            )
        else:
            why = f"Nothing is sent on it until {when(one.resume_at)}. Then it goes on by itself."
            yield Concern(
                "warn", "waiting", f"The provider has rate-limited {one.name}", why, queued
            )


def _pauses(viewer: Viewer, tenant: str | None, channels: Collection[Channel]) -> Iterator[Concern]:
    for pause in pauses.current():
        if (tenant and pause.tenant not in ("", tenant)) or pause.channel not in ("", *channels):
            continue
        scope = "everything"
        if pause.channel or pause.tenant:
            scope = f"{pause.channel or 'every channel'} for {pause.tenant or 'every tenant'}"
        who = pause.operator if viewer.is_operator else "an operator"
        why = f"Paused {duration(max(database.now() - pause.since, 0))} ago by {who}."
        resume = Link("Resume", link("/resume", tenant=pause.tenant, channel=pause.channel))
        links = [resume] if viewer.can_operate else []
        yield Concern("warn", "paused", f"Sending is paused: {scope}", why, links)


def queued_in(queue: Queue, among: Filter) -> Filter:
    return among._replace(
        status=(Status.QUEUED,), channel=(queue.channel,), priority=(queue.priority,)
    )


def _late(among: Filter, queues: Sequence[Queue]) -> Iterator[Concern]:
    now = database.now()
    for queue in queues:
        waited = now - queue.first_due_at
        if queue.priority is not Priority.BULK and waited > _LATE_SECONDS:  # Bulk is meant to wait.
            work = "Urgent work" if queue.priority is Priority.URGENT else "Work"
            what = f"{work} on {queue.channel} has been due for {duration(waited)}"
            why = f"{counted(queue.due, 'delivery is', 'deliveries are')} due."
            due = queued_in(queue, among)._replace(due=True)
            yield Concern("warn", "late", what, why, [_link(queue.due, due)])


def _limits(among: Filter) -> Iterator[Concern]:
    for spent in daily_segments.at_their_limit():
        if among.tenant and spent.tenant not in among.tenant:
            continue
        own = among._replace(tenant=(spent.tenant,))
        links = _review(own._replace(status=(Status.QUEUED,), waits_for=(NEXT_DAY,)), "waiting")
        if among.batch and not links:
            continue
        links += _review(own._replace(reason=(OVER_LIMIT,), unretried=True), "skipped")
        what = f"The tenant {spent.tenant} has met its daily limit for texts"
        why = (
            f"It has used {counted(spent.segments, 'segment')}. "
            "Until midnight UTC, bulk texts that do not fit wait, and others are skipped."
        )
        yield Concern("warn", "limit", what, why, links)


def _for_operators(service: Service) -> Iterator[Concern]:
    for worker in workers.live():
        if worker.stalled:
            why = f"It makes no progress in {', '.join(worker.stalled)}. Its log says more."
            yield Concern("bad", "stalled", f"The worker {worker.name} has stalled", why)
    for name, webhook in service.settings.webhooks.items():
        hook = standing.read(name, webhook.events)
        if hook.state == "down" or hook.lag_seconds > _LATE_SECONDS:
            what = f"The webhook {name} is {duration(hook.lag_seconds)} behind"
            why = f"Calls to it fail ({hook.code}). " if hook.code else ""
            yield Concern(
                "warn", "webhook", what, f"{why}Its application has yet to hear of events."
            )
    for asked in hook_confirmations.waiting():
        what = f"Reports on {asked.channel} wait for your confirmation"
        ago = duration(database.now() - asked.asked_at)
        why = f"The provider asked {ago} ago. This note goes when the first report comes."
        yield Concern("warn", "confirm", what, why, [Link("Confirm", asked.url)])


def _review(wanted: Filter, which: str) -> list[Link]:
    count = search.count(wanted)
    return [_link(count, wanted, which)] if count else []


def _link(count: int, wanted: Filter, which: str = "to review") -> Link:
    return Link(f"{count:,} {which}", filters.address(wanted))
