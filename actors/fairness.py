"""Chooses which work goes next.

The highest priority goes first, after any calls that a lower one is owed. Within a priority
tenants take turns, and within a tenant so do paced conversations, or else types.
"""

import math
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from actors.obstacles import Obstacles
from channels.installed import InstalledChannels
from notices.flow import Flow, KeyRange
from notices.shares import Claimant, Shares
from notices.terms import RANK, Priority
from storage.queue.backlog import Backlog, Waiting, WorkRow
from storage.queue.work import LAST_TICKETS

_FLOWS_PER_READ = 16


class Choice(NamedTuple):
    row: WorkRow
    priority: Priority
    gap: float = 0  # The seconds that its conversation rests after it.
    travels_alone: bool = False


class Fairness:
    """Remembers where this process's last round stopped."""

    def __init__(self, installed: InstalledChannels) -> None:
        self._installed = installed
        self._shares = Shares()
        self._last_flows: dict[Claimant, str] = {}
        self._last_in_flow: dict[str, str] = {}  # A lane or a type.

    def choose(self, backlog: Backlog, room: int, wave: int) -> list[Choice]:
        """Up to `room` rows, the highest priority first."""
        obstacles = Obstacles(backlog, self._installed)
        room = obstacles.within_pace(room) if backlog.priorities else 0
        if not room:
            return []
        chosen: list[Choice] = []
        for claimant in self._shares.begin_round(backlog.priorities, room):
            owed = min(self._shares.owed(claimant), room - len(chosen))
            chosen += self._round(claimant, obstacles, owed, wave)
        for priority in backlog.priorities:
            chosen += self._round(Claimant(priority, None), obstacles, room - len(chosen), wave)
        return sorted(chosen, key=lambda choice: RANK[choice.priority])

    def _round(self, among: Claimant, obstacles: Obstacles, room: int, wave: int) -> list[Choice]:
        """A flow's turn is one wave, or more if few others are waiting."""
        free = self._free_flows(among, obstacles)
        next_up: deque[tuple[str, Waiting]] = deque()
        chosen: list[Choice] = []
        while (left := room - len(chosen)) > 0:
            # Enough to fill the room with a wave each, so fewer means that no others wait.
            next_up += islice(free, max(math.ceil(left / wave) - len(next_up), 0))
            if not next_up:
                break
            share = min(max(wave, left // len(next_up)), left)
            key, waiting = next_up.popleft()
            if key == LAST_TICKETS:
                rows = obstacles.backlog.lock_oldest(key, share)
                turn = [Choice(row, among.priority, travels_alone=True) for row in rows]
            else:
                turn = self._turn(waiting, obstacles, share)
            if turn:
                chosen += turn
                self._last_flows[among] = key
        return chosen

    def _free_flows(self, among: Claimant, obstacles: Obstacles) -> Iterator[tuple[str, Waiting]]:
        for flows in self._once_round(obstacles.backlog, among):
            obstacles.read({one.flow.connection for one in flows.values()})
            for key, waiting in flows.items():
                if key == LAST_TICKETS or obstacles.let_by(waiting.flow):
                    yield key, waiting

    def _once_round(self, backlog: Backlog, among: Claimant) -> Iterator[dict[str, Waiting]]:
        """The flows that have due work, from where the last round stopped."""
        keys = KeyRange.of(*among)
        parts = [keys]
        if last := self._last_flows.get(among):
            parts = [keys._replace(after=last), keys._replace(before=f"{last} ")]
        has_work = False
        for part in parts:
            for flows in _flows_in(backlog, among.priority, part):
                has_work = True
                yield flows
        if not has_work:
            self._shares.forget(among)
            self._last_flows.pop(among, None)

    def _turn(self, waiting: Waiting, obstacles: Obstacles, share: int) -> list[Choice]:
        flow, backlog = waiting.flow, obstacles.backlog
        share = obstacles.allowed(flow, share)
        if not share:
            return []
        if probe := obstacles.probe(flow):
            rows = backlog.lock_ticket(flow, probe)
        elif flow.paced:
            rows = self._heads(backlog, flow, share, obstacles.paused_tenants(flow))
        elif waiting.has_several_types:
            rows = self._of_each_type(backlog, flow, share)
        else:
            rows = backlog.lock_oldest(flow.key, share)
        obstacles.count(flow, len(rows))
        self._shares.count(flow.priority, flow.connection, len(rows))
        gap = self._installed.pace(flow.channel).interval
        return [Choice(row, flow.priority, gap) for row in rows]

    def _heads(self, backlog: Backlog, flow: Flow, share: int, paused: list[str]) -> list[WorkRow]:
        after = self._last_in_flow.pop(flow.key, "")
        rows = backlog.lock_heads(flow, after, share, paused)
        if after and len(rows) < share:
            rows += backlog.lock_heads(flow, "", share - len(rows), paused)
        if len(rows) == share:
            self._last_in_flow[flow.key] = rows[-1].lane
        return rows

    def _of_each_type(self, backlog: Backlog, flow: Flow, share: int) -> list[WorkRow]:
        last = self._last_in_flow.get(flow.key, "")
        types = sorted(backlog.types_in(flow.key), key=lambda type: (type <= last, type))
        rows: list[WorkRow] = []
        for place, type in enumerate(types):
            if len(rows) < share:
                part = math.ceil((share - len(rows)) / (len(types) - place))
                rows += backlog.lock_oldest(flow.key, part, type)
        if types:  # Where it would have stopped, taking one row from each in turn.
            self._last_in_flow[flow.key] = types[(share - 1) % len(types)]
        return rows


def _flows_in(backlog: Backlog, priority: Priority, keys: KeyRange) -> Iterator[dict[str, Waiting]]:
    while flows := backlog.flows(priority, keys, _FLOWS_PER_READ):
        yield flows
        if len(flows) < _FLOWS_PER_READ:
            return
        keys = keys._replace(after=max(flows))
