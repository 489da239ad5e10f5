"""How the installation stands, and whether it is set up right."""

from collections.abc import Iterator

from actors.service import Service
from channels.adapter import Adapter, Finding
from channels.config import Settings
from handbell import config_advice, webhooks
from handbell.answers import Json
from notices.channel import TRAITS
from notices.errors import HandbellError, Unavailable
from notices.times import timestamp
from reconcile import unwanted
from storage import hook_confirmations, last_times, restores, workers
from storage.access import links
from storage.engine import database, schema
from storage.queue import connections, daily_segments, exhausted, pauses
from storage.reads import gauges

RESTORE_REMEDY = "what the backup holds as open is kept back until you run `handbell restored`"


def status(service: Service) -> Json:
    try:
        unlettered = exhausted.counts(unwanted.exhausted(service.installed))
        dead_letters = sum((service.dead_letters().counts() | unlettered).values())
    except Unavailable:
        dead_letters = None
    limited = connections.held_or_waiting()
    queued = [work for work in gauges.open_work() if work.status == "queued"]
    oldest = gauges.oldest_by_channel(queued, "queued")
    return {
        "counts": gauges.deliveries_by_status(),
        "oldest_due_seconds": {channel: round(age, 3) for channel, age in oldest.items()},
        "queued": [
            {
                "channel": work.channel,
                "priority": work.priority,
                "deliveries": work.deliveries,
                "oldest_due_seconds": round(work.oldest_seconds, 3),
            }
            for work in queued
        ],
        "at_daily_limit": [
            {"tenant": one.tenant, "segments": one.segments, "until": timestamp(one.next_day_at)}
            for one in daily_segments.at_their_limit()
        ],
        "held": [
            {"connection": one.name, "code": one.held_code, "since": timestamp(one.held_since)}
            for one in limited
            if one.held
        ],
        "rate_limited": [
            {"connection": one.name, "until": timestamp(one.resume_at)}
            for one in limited
            if not one.held
        ],
        "pauses": [
            {
                "tenant": pause.tenant or None,
                "channel": pause.channel or None,
                "operator": pause.operator,
                "since": timestamp(pause.since),
            }
            for pause in pauses.current()
        ],
        "dead_letters": dead_letters,  # None if the broker did not answer.
        "workers": [
            {"name": one.name, "seen_at": timestamp(one.seen_at), "stalled": one.stalled}
            for one in workers.live()
        ],
        "to_confirm": [
            {"channel": one.channel, "url": one.url, "asked_at": timestamp(one.asked_at)}
            for one in hook_confirmations.waiting()
        ],
        "webhooks": webhooks.standings(service.settings),
        "restored_at": timestamp(restores.noticed_at()),
        "last_sweep_at": timestamp(last_times.get(last_times.SWEEP)),
    }


def check_config(settings: Settings) -> Iterator[tuple[str, Finding]]:
    for warning in config_advice.warnings(settings):
        yield "config", Finding("warning", warning)
    if public_url := settings.http.public_url:
        forwarding = (
            f"the proxy must forward every path under {public_url.rstrip('/')}/hooks/ to /hooks/, "
            f"with no sign-in: providers' reports, and GET and POST of {links.PATH}"
        )
        yield "config", Finding("ok", forwarding)
    types = len(settings.types)
    yield "config", Finding("ok" if types else "warning", f"notification types defined: {types}")


def check(service: Service) -> Iterator[tuple[str, Finding]]:
    """Each finding with its subject. Nothing is sent."""
    yield from check_config(service.settings)
    adapters: dict[str, Adapter] = dict(service.installed.native.items())
    try:
        schema.require_current()
        database.require_writable()
        database.require_undamaged()
        engine = "PostgreSQL" if database.is_postgres() else "SQLite"
        yield "database", Finding("ok", f"{engine} can be written, and its schema is current")
        if restores.noticed_at() is not None:
            yield "database", Finding("error", f"it was restored: {RESTORE_REMEDY}")
    except HandbellError as error:
        yield "database", Finding("error", str(error))
    else:
        try:
            adapters |= _tenants_adapters(service)
        except HandbellError as error:
            for channel in service.settings.channels.given():
                if TRAITS[channel].is_tenants_own:
                    yield channel.value, Finding("error", str(error))
    try:
        if service.broker_url:
            service.dead_letters().counts()
            service.require_publishable()
        yield "broker", Finding("ok", "RabbitMQ answers" if service.broker_url else "in process")
    except HandbellError as error:
        yield "broker", Finding("error", str(error))
    yield from webhooks.check(service)
    for name, adapter in adapters.items():
        try:
            adapter.credentials()
            findings = adapter.check(service.settings.delivery.call_timeout_seconds)
        except HandbellError as error:
            findings = [Finding("error", str(error))]
        yield from ((name, finding) for finding in findings)


def _tenants_adapters(service: Service) -> dict[str, Adapter]:
    if not service.workspaces:
        return {}
    service.workspaces.require_key()
    return service.installed.for_tenants(service.workspaces.tenants()).by_connection
