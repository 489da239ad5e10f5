"""What needs attention now, and how the last day went."""

from fastapi import APIRouter, Request, Response

from handbell.http.scopes import needs
from handbell.pages import chart, progress
from handbell.pages.access import Anyone
from handbell.pages.responses import page
from notices.channel import QUEUE_OF, TRAITS, connection_name
from notices.flow import Connection, Pause
from notices.scope import Scope
from notices.terms import Priority
from storage import batches, hook_confirmations, restores, workers
from storage.engine import database
from storage.queue import connections, daily_segments, pauses
from storage.reads import summary

routes = APIRouter()

_LATE_SECONDS = 300
_RECENT_BATCHES = 5


@routes.get("/")
@needs(Scope.READ)
def overview(request: Request, viewer: Anyone) -> Response:
    now, tenant = database.now(), viewer.tenant
    queues = summary.queues(tenant)
    return page(
        request,
        "overview",
        now=now,
        ambiguous=summary.ambiguous(tenant),
        exhausted=summary.exhausted(tenant),
        held=_held(tenant, {queue.channel for queue in queues}),
        pauses=_pauses(tenant),
        queues=queues,
        late=[queue for queue in queues if _is_late(queue, now)],
        at_limit=[one for one in daily_segments.at_their_limit() if tenant in (None, one.tenant)],
        no_worker=viewer.is_operator and not workers.live(),
        is_restored=restores.noticed_at() is not None,
        to_confirm=hook_confirmations.waiting() if viewer.is_operator else [],
        chart=chart.last_day(now, tenant),
        batches=list(map(progress.of, batches.latest(tenant, _RECENT_BATCHES))),
        channels=list(QUEUE_OF),
    )


def _is_late(queue: summary.Queue, now: float) -> bool:
    """Bulk is meant to wait."""
    return queue.priority is not Priority.BULK and now - queue.first_due_at > _LATE_SECONDS


def _held(tenant: str | None, queues: set[str]) -> list[Connection]:
    """A tenant sees its own connections, and those of the platform that it is waiting on."""
    held = [connection for connection in connections.held_or_waiting() if connection.held]
    if tenant is None:
        return held
    used = {connection_name(c, tenant) for c in QUEUE_OF if TRAITS[c].is_tenants_own or c in queues}
    return [connection for connection in held if connection.name in used]


def _pauses(tenant: str | None) -> list[Pause]:
    return [pause for pause in pauses.current() if tenant is None or pause.tenant in ("", tenant)]
