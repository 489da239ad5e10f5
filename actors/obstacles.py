"""What keeps due work from being handed out: pauses, holds, providers' waits and paces.

Each claim checks these again. Here they only spare the broker what would be put back.
"""

from collections.abc import Collection
from functools import cached_property

from channels.installed import InstalledChannels
from notices.channel import QUEUE_OF, UNBROKERED, owner_of
from notices.flow import Connection, Flow, Pace, Pause, is_paused
from storage.queue import connections, pauses
from storage.queue.backlog import Backlog

# A broker's queue also carries last tickets, which no pace or hold keeps back.
_ONLY_CHANNEL = {QUEUE_OF[channel]: channel for channel in UNBROKERED}
_SECONDS_TO_A_CLAIM = 0.1


class Obstacles:
    """As they stand during one run of dispatch."""

    def __init__(self, backlog: Backlog, installed: InstalledChannels) -> None:
        self.backlog = backlog
        self._installed = installed
        self._connections: dict[str, Connection] = {}
        self._resting: set[str] = set()

    def read(self, names: Collection[str]) -> None:
        """Call it before asking about these connections' flows."""
        unread = [name for name in names if name not in self._connections]
        self._connections |= connections.read(unread)
        self._resting |= self.backlog.resting([one for one in unread if self._pace(one).per_minute])

    def within_pace(self, room: int) -> int:
        """Where one connection serves all of a queue, no round need look past what it allows."""
        name = _ONLY_CHANNEL.get(self.backlog.queue)
        if name is None:
            return room
        self.read([name])
        if self._connections[name].held:
            room = 1 if self._connections[name].probe else 0
        return self._allowed_on(name, room)

    def let_by(self, flow: Flow) -> bool:
        connection = self._connections[flow.connection]
        if connection.held and not connection.probe:
            return False
        return bool(self.allowed(flow, 1)) and not is_paused(
            self._pauses, flow.tenant, flow.channel
        )

    def allowed(self, flow: Flow, wanted: int) -> int:
        return self._allowed_on(flow.connection, wanted)

    def probe(self, flow: Flow) -> str | None:
        """The one ticket that may go, if its connection is held."""
        connection = self._connections[flow.connection]
        return connection.probe if connection.held else None

    def paused_tenants(self, flow: Flow) -> list[str]:
        """Only a flow that tenants share can hold a paused one's work and still be served."""
        if flow.tenant:
            return []
        return [one.tenant for one in self._pauses if one.channel in ("", flow.channel)]

    def count(self, flow: Flow, calls: int) -> None:
        name, now = flow.connection, self.backlog.now
        if not calls or not (pace := self._pace(name)).per_minute:
            return
        connection = self._connections[name] = self._connections[name].after_start(pace, now, calls)
        if not connection.allowance(pace, now):
            # Until these are claimed, the next run would give their places to others as well,
            # and a lower priority might win the race.
            claimed_by = now + _SECONDS_TO_A_CLAIM
            self.backlog.rest(name, min(connection.next_start_at or claimed_by, claimed_by))

    def _allowed_on(self, name: str, wanted: int) -> int:
        connection = self._connections[name]
        if name in self._resting:
            return 0
        allowed = int(min(wanted, connection.allowance(self._pace(name), self.backlog.now)))
        if not allowed:
            self.backlog.expect_change_at(max(connection.resume_at, connection.next_start_at))
        return allowed

    def _pace(self, connection: str) -> Pace:
        return self._installed.pace(owner_of(connection)[0])

    @cached_property
    def _pauses(self) -> list[Pause]:
        return pauses.current()
