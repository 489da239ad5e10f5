"""Chooses which work goes next: tenants in turn, and a tenant's paced conversations in turn."""

from collections.abc import Iterator
from typing import NamedTuple

from channels.installed import InstalledChannels
from notices.flow import Connection, Flow, Pause, is_paused
from storage.queue import connections, pauses
from storage.queue.backlog import Backlog, WorkRow
from storage.queue.work import LAST_TICKETS

_FLOWS_PER_READ = 16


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
        chosen: list[Choice] = []
        paused: list[Pause] | None = None
        for names in self._once_round(backlog):
            paused = pauses.current() if paused is None else paused
            flows = {name: Flow.parse(name) for name in names if name != LAST_TICKETS}
            states = connections.read({flow.connection for flow in flows.values()})
            free = [
                n for n in names if n not in flows or _may_go(flows[n], states, paused, backlog)
            ]
            for place, name in enumerate(free):
                left = room - len(chosen)
                share = min(max(wave, left // (len(free) - place)), left)
                if name in flows:
                    turn = self._turn(backlog, flows[name], states, paused, share)
                else:
                    turn = [Choice(row, 0, True) for row in backlog.lock_oldest(name, share)]
                if turn:
                    chosen += turn
                    self._last_flow = name
                if len(chosen) == room:
                    return chosen
        return chosen

    def _once_round(self, backlog: Backlog) -> Iterator[list[str]]:
        """The flows that have due work, from where the last round stopped."""
        last = self._last_flow
        yield from _flows_after(backlog, last)
        for names in _flows_after(backlog, "") if last else ():
            yield [name for name in names if name <= last]
            if names[-1] >= last:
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
            return []
        if connection.held:
            rows = backlog.lock_ticket(flow.name, connection.probe)
        elif flow.paced:
            # Only a shared flow can hold a paused tenant's work and still be served.
            tenants = [
                p.tenant for p in paused if not flow.tenant and p.channel in ("", flow.channel)
            ]
            rows = self._heads(backlog, flow.name, share, tenants)
        else:
            rows = backlog.lock_oldest(flow.name, share)
        states[connection.name] = connection.after_start(pace, backlog.now, len(rows))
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


def _flows_after(backlog: Backlog, after: str) -> Iterator[list[str]]:
    while names := backlog.flows_after(after, _FLOWS_PER_READ):
        yield names
        if len(names) < _FLOWS_PER_READ:
            return
        after = names[-1]


def _may_go(
    flow: Flow, states: dict[str, Connection], paused: list[Pause], backlog: Backlog
) -> bool:
    connection = states[flow.connection]
    if connection.resume_at > backlog.now:
        backlog.changes_at.append(connection.resume_at)
        return False
    is_held = connection.held and not connection.probe
    return not is_held and not is_paused(paused, flow.tenant, flow.channel)
