"""Chooses which work goes next: tenants in turn, and a tenant's paced conversations in turn."""

from collections.abc import Iterator
from typing import NamedTuple

from channels.installed import InstalledChannels
from notices.channel import QUEUE_OF, UNBROKERED
from notices.flow import Connection, Flow, Pause, is_paused
from storage.queue import connections, pauses
from storage.queue.backlog import Backlog, WorkRow
from storage.queue.work import LAST_TICKETS

_FLOWS_PER_READ = 16
# A broker's queue also carries last tickets, which no pace or hold keeps back.
_ONLY_CHANNEL = {QUEUE_OF[channel]: channel for channel in UNBROKERED}


class Choice(NamedTuple):
    row: WorkRow
    gap: float = 0  # The seconds that its conversation rests after it.
    travels_alone: bool = False


class Fairness:
    """Remembers where this process's last round stopped."""

    def __init__(self, installed: InstalledChannels) -> None:
        self._installed = installed
        self._last_flow = ""
        self._last_lanes: dict[str, str] = {}

    def choose(self, backlog: Backlog, room: int, wave: int) -> list[Choice]:
        """Up to `room` rows. A flow's turn is one wave, or more if few others are waiting."""
        room = self._within_pace(backlog, room)
        if not room:
            return []
        chosen: list[Choice] = []
        paused: list[Pause] | None = None
        for flows in self._once_round(backlog):
            paused = pauses.current() if paused is None else paused
            states = connections.read({flow.connection for flow in flows.values()})
            free = [
                key
                for key, flow in flows.items()
                if key == LAST_TICKETS or _may_go(flow, states, paused, backlog)
            ]
            for place, key in enumerate(free):
                left = room - len(chosen)
                share = min(max(wave, left // (len(free) - place)), left)
                if key == LAST_TICKETS:
                    turn = [Choice(row, 0, True) for row in backlog.lock_oldest(key, share)]
                else:
                    turn = self._turn(backlog, flows[key], states, paused, share)
                if turn:
                    chosen += turn
                    self._last_flow = key
                if len(chosen) == room:
                    return chosen
        return chosen

    def _within_pace(self, backlog: Backlog, room: int) -> int:
        """Where one connection serves all of a queue, no round need look past what it allows."""
        channel = _ONLY_CHANNEL.get(backlog.queue)
        if channel is None:
            return room
        connection = connections.read([channel])[channel]
        backlog.expect_change_at(max(connection.resume_at, connection.next_start_at))
        if connection.held:
            room = 1 if connection.probe else 0
        return int(min(room, connection.allowance(self._installed.pace(channel), backlog.now)))

    def _once_round(self, backlog: Backlog) -> Iterator[dict[str, Flow]]:
        """The flows that have due work, from where the last round stopped."""
        last = self._last_flow
        yield from _flows_after(backlog, last)
        for flows in _flows_after(backlog, "") if last else ():
            yield {key: flow for key, flow in flows.items() if key <= last}
            if max(flows) >= last:
                return

    def _turn(
        self,
        backlog: Backlog,
        flow: Flow,
        states: dict[str, Connection],
        paused: list[Pause],
        share: int,
    ) -> list[Choice]:
        connection, pace = states[flow.connection], self._installed.pace(flow.channel)
        share = int(min(share, connection.allowance(pace, backlog.now)))
        if not share:
            backlog.expect_change_at(connection.next_start_at)
            return []
        if connection.held:
            rows = backlog.lock_ticket(flow.key, connection.probe)
        elif flow.paced:
            # Only a shared flow can hold a paused tenant's work and still be served.
            tenants = [
                p.tenant for p in paused if not flow.tenant and p.channel in ("", flow.channel)
            ]
            rows = self._heads(backlog, flow.key, share, tenants)
        else:
            rows = backlog.lock_oldest(flow.key, share)
        states[connection.name] = connection.after_start(pace, backlog.now, len(rows))
        backlog.expect_change_at(states[connection.name].next_start_at)
        return [Choice(row, pace.interval) for row in rows]

    def _heads(self, backlog: Backlog, flow: str, share: int, paused: list[str]) -> list[WorkRow]:
        after = self._last_lanes.pop(flow, "")
        rows = backlog.lock_heads(flow, after, share, paused)
        if after and len(rows) < share:
            from_the_top = backlog.lock_heads(flow, "", share - len(rows), paused)
            rows += [row for row in from_the_top if row.lane <= after]
        if len(rows) == share:
            self._last_lanes[flow] = rows[-1].lane
        return rows


def _flows_after(backlog: Backlog, after: str) -> Iterator[dict[str, Flow]]:
    while flows := backlog.flows_after(after, _FLOWS_PER_READ):
        yield flows
        if len(flows) < _FLOWS_PER_READ:
            return
        after = max(flows)


def _may_go(
    flow: Flow, states: dict[str, Connection], paused: list[Pause], backlog: Backlog
) -> bool:
    connection = states[flow.connection]
    if connection.resume_at > backlog.now:
        backlog.expect_change_at(connection.resume_at)
        return False
    is_held = connection.held and not connection.probe
    return not is_held and not is_paused(paused, flow.tenant, flow.channel)
