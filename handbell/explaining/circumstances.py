"""What an explanation depends on beside its delivery."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from actors.service import Service
from handbell import retry_check
from handbell.actions import RETRYABLE
from handbell.explaining.reasons import Reader
from notices.decision import Decision, Wishes
from notices.delivery import Delivery, Event
from notices.destination import may_have_failing_destinations
from notices.flow import Connection, Pause
from notices.request import Recipient
from notices.routing import NOT_AVAILABLE, Route, Skip
from notices.status import Status
from storage import restores, wishes, workers
from storage.batching import batches
from storage.engine import database
from storage.queue import connections, destinations, past_pauses, pauses
from storage.queue.past_pauses import PastPause
from storage.reads import history


class Circumstances:
    """Each is read once for all of these deliveries, and only if it is asked for."""

    def __init__(self, service: Service, reader: Reader, deliveries: Sequence[Delivery]) -> None:
        self.reader = reader
        self._service = service
        self._deliveries = deliveries
        self._connections: dict[str, Connection] = {}
        self._batches: dict[batches.Key, batches.Batch | None] = {}
        self._past_pauses: dict[str, list[PastPause]] = {}

    @cached_property
    def events(self) -> dict[str, list[Event]]:
        return history.events_of([one.id for one in self._deliveries])

    @cached_property
    def retry_obstacles(self) -> dict[str, retry_check.Obstacle | None]:
        """For those that have a status that can be retried, and have not been."""
        ids = {one.id for one in self._deliveries if one.status in RETRYABLE}
        return retry_check.obstacles(self._service, ids) if ids else {}

    def can_retry(self, delivery: Delivery) -> bool:
        return delivery.id in self.retry_obstacles and not self.retry_obstacles[delivery.id]

    def decision_at(self, delivery: Delivery, moment: float) -> Decision | None:
        """What the claim of a queued delivery would decide then, if nothing changed meanwhile."""
        routed, wished = self._routes_and_wishes
        if delivery.id not in routed:
            return None
        tenant, recipient, route = routed[delivery.id]
        if isinstance(route, Skip):
            # The workers may have a channel that this process's config lacks.
            return None if route.reason == NOT_AVAILABLE else route
        stops = wished.suppressions.get(route.address, ())
        lasting = [one for one in stops if one.until is None or one.until > moment]
        by_then = replace(wished, suppressions={route.address: lasting})
        return by_then.decide(tenant, recipient, delivery.channel, delivery.terms, route, moment)

    @cached_property
    def _routes_and_wishes(self) -> tuple[dict[str, tuple[str, Recipient, Route | Skip]], Wishes]:
        seen = history.peek({one.id for one in self._deliveries if one.status is Status.QUEUED})
        adapters = self._service.installed.for_deliveries(one.delivery for one in seen)
        routed = {
            d.id: (d.tenant, who, adapters.reach(d.channel, d.tenant, who)) for d, _, _, who in seen
        }
        return routed, wishes.read(routed.values(), self._service.settings.people)

    def past_pauses(self, tenant: str) -> list[PastPause]:
        if tenant not in self._past_pauses:
            first_due_at = min(one.first_due_at for one in self._deliveries)
            self._past_pauses[tenant] = past_pauses.lifted_since(first_due_at, tenant)
        return self._past_pauses[tenant]

    @cached_property
    def now(self) -> float:
        return database.now()

    @cached_property
    def pauses(self) -> list[Pause]:
        return pauses.current()

    @cached_property
    def has_worker(self) -> bool:
        return bool(workers.live())

    @cached_property
    def restored_at(self) -> float | None:
        return restores.noticed_at()

    def connection(self, name: str) -> Connection:
        if name not in self._connections:
            self._connections |= connections.read([name])
        return self._connections[name]

    def is_at_fault(self, delivery: Delivery) -> bool:
        """Whether its destination fails by itself."""
        connection = self.connection(delivery.connection)
        if not may_have_failing_destinations(connection, self.now):
            return False
        failing = destinations.read([(connection.name, delivery.address or "")])
        return any(one.is_at_fault(connection) for one in failing.values())

    def is_kept_back(self, delivery: Delivery) -> bool:
        return bool(self.restored_at and restores.kept_back_among([delivery.id]))

    def batch_withdrawn_at(self, delivery: Delivery) -> float | None:
        """A batch's notices learn of its withdrawal one by one, so the batch itself is asked."""
        if not delivery.batch:
            return None
        key = (delivery.tenant, delivery.batch)
        if key not in self._batches:
            self._batches[key] = batches.get(*key)
        batch = self._batches[key]
        return batch.withdrawn_at if batch else None
