"""What an explanation depends on beside its delivery."""

from collections.abc import Mapping
from functools import cached_property

from notices.delivery import Delivery, Event
from notices.destination import may_have_failing_destinations
from notices.flow import Connection, Pause
from storage import batches, restores, workers
from storage.engine import database
from storage.queue import connections, destinations, pauses
from storage.reads import history


class Circumstances:
    """Each is read once, for any number of explanations."""

    def __init__(self, events: Mapping[str, list[Event]] | None = None) -> None:
        self._connections: dict[str, Connection] = {}
        self._batches: dict[batches.Key, batches.Batch | None] = {}
        self._events = dict(events or {})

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

    def events(self, delivery: Delivery) -> list[Event]:
        if delivery.id not in self._events:
            self._events[delivery.id] = history.events(delivery.id)
        return self._events[delivery.id]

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
