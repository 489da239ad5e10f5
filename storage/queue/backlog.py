"""The work table as dispatch sees it.

Each query jumps along one index from flow to flow or lane to lane, so choosing costs the same
whatever waits behind. Dispatch waits for no lock while it holds a work row.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from notices.channel import QUEUES, Channel
from notices.flow import Flow
from storage.engine import database
from storage.engine.sql import inserting
from storage.engine.statement import Prepared
from storage.models import BusyLanes
from storage.queue import work

_DISPATCH_LOCK = 1

# All of it, however much: work left unmarked would miss its tenant's turn and its place in line.
_MARK_DUE_WORK_READY = Prepared("""
    UPDATE work SET ready = TRUE WHERE id = ANY(ARRAY(
        SELECT id FROM work WHERE NOT ready AND queue = ? AND due_at <= (SELECT epoch_now())
        FOR UPDATE SKIP LOCKED))
""")
_FREE_RESTED_LANES = Prepared("""
    DELETE FROM busy_lanes WHERE lane = ANY(ARRAY(
        SELECT lane FROM busy_lanes WHERE queue = ? AND free_at <= (SELECT epoch_now())
        FOR UPDATE SKIP LOCKED))
""")
_NOW_AND_NEXT_CHANGES = Prepared("""
    SELECT epoch_now(),
           (SELECT due_at FROM work WHERE NOT ready AND queue = ? ORDER BY due_at LIMIT 1),
           (SELECT free_at FROM busy_lanes WHERE queue = ? AND free_at IS NOT NULL
            ORDER BY free_at LIMIT 1)
""")
_NEXT_FLOW = "SELECT flow FROM work WHERE ready AND queue = ? AND flow > {} ORDER BY flow LIMIT 1"
_FLOWS_AFTER = Prepared(f"""
    WITH RECURSIVE flows (name) AS (
        SELECT ({_NEXT_FLOW.format("?")})
        UNION ALL
        SELECT ({_NEXT_FLOW.format("name")}) FROM flows WHERE name IS NOT NULL)
    SELECT flow, channel, tenant, lane FROM work WHERE id = ANY(ARRAY(
        SELECT (SELECT id FROM work WHERE ready AND queue = ? AND flow = name
                ORDER BY lane, due_at, delivery_id LIMIT 1)
        FROM flows WHERE name IS NOT NULL LIMIT ?))
""")
_IN_FLOW = "FROM work WHERE ready AND queue = ? AND flow = ?"
_LOCK_OLDEST = Prepared(f"""
    SELECT delivery_id, id, lane, not_before {_IN_FLOW} ORDER BY lane, due_at, delivery_id
    LIMIT ? FOR UPDATE SKIP LOCKED
""")
_NEXT_LANE = f"SELECT lane {_IN_FLOW} AND lane > {{}} ORDER BY lane LIMIT 1"
_HEAD = f"""
    SELECT id {_IN_FLOW} AND lane = name AND NOT tenant = ANY(?)
    ORDER BY due_at, delivery_id LIMIT 1
"""
_LOCK_HEADS_OF_FREE_LANES = Prepared(f"""
    WITH RECURSIVE lanes (name) AS (
        SELECT ({_NEXT_LANE.format("?")})
        UNION ALL
        SELECT ({_NEXT_LANE.format("name")}) FROM lanes WHERE name IS NOT NULL)
    SELECT delivery_id, id, lane, not_before FROM work WHERE id = ANY(ARRAY(
        SELECT ({_HEAD}) FROM lanes
        WHERE name IS NOT NULL AND (SELECT ticket FROM busy_lanes WHERE lane = name) IS NULL
        LIMIT ?))
    FOR UPDATE SKIP LOCKED
""")
_LOCK_IF_LANE_IS_FREE = """
    SELECT delivery_id, id, lane, not_before FROM work
    WHERE id = ? AND flow = ?
      AND (SELECT ticket FROM busy_lanes WHERE busy_lanes.lane = work.lane) IS NULL
    FOR UPDATE SKIP LOCKED
"""
_INSERT_BUSY_LANES = inserting(BusyLanes, ("lane", "queue", "ticket", "gap", "free_at"))


class WorkRow(NamedTuple):
    delivery_id: str
    ticket: str
    lane: str
    not_before: float


class Backlog:
    def __init__(self, queue: str) -> None:
        self.queue = queue
        cursor = database.execute(
            # One dispatcher at a time for a queue, so that a lane is never given out twice.
            *database.exclusive(_DISPATCH_LOCK, [QUEUES.index(queue)]),
            *database.walking_indexes(),
            (_MARK_DUE_WORK_READY, [queue]),
            (_FREE_RESTED_LANES, [queue]),
            (_NOW_AND_NEXT_CHANGES, [queue, queue]),
        )
        now, *changes = cursor.fetchall()[0]
        self.now: float = now
        # When more work becomes due, or a lane free.
        self.changes_at: list[float] = [moment for moment in changes if moment is not None]

    def expect_change_at(self, moment: float) -> None:
        if moment > self.now:
            self.changes_at.append(moment)

    def flows_after(self, key: str, limit: int) -> dict[str, Flow]:
        """By key, and in that order. Each is known by its first row."""
        found = database.rows(_FLOWS_AFTER, self.queue, key, self.queue, self.queue, limit)
        return {
            flow: Flow.of(Channel(channel), tenant, lane)
            for flow, channel, tenant, lane in sorted(found)
        }

    def lock_oldest(self, flow: str, limit: int) -> list[WorkRow]:
        return list(map(WorkRow._make, database.rows(_LOCK_OLDEST, self.queue, flow, limit)))

    def lock_heads(self, flow: str, after: str, limit: int, paused: list[str]) -> list[WorkRow]:
        """The oldest row of each free lane past `after`, leaving out the paused tenants'."""
        in_flow = [self.queue, flow]
        first_lane, next_lane, head = [*in_flow, after], in_flow, [*in_flow, paused]
        # A lane that holds only paused work has no head, so no limit can be trusted to reach one.
        values = [*first_lane, *next_lane, *head, 10**9 if paused else limit]
        heads = list(map(WorkRow._make, database.rows(_LOCK_HEADS_OF_FREE_LANES, *values)))
        self._rest_lanes_behind([head for head in heads if head.not_before > self.now])
        due = [head for head in heads if head.not_before <= self.now]
        return sorted(due, key=lambda row: row.lane)[:limit]

    def lock_ticket(self, flow: str, ticket: str | None) -> list[WorkRow]:
        return list(map(WorkRow._make, database.rows(_LOCK_IF_LANE_IS_FREE, ticket, flow)))

    def handed_out(self, rows: Sequence[tuple[WorkRow, float]]) -> None:
        """Deletes rows that the broker confirmed. Each comes with the gap that its lane keeps."""
        lanes = [(row.lane, self.queue, row.ticket, gap, None) for row, gap in rows if row.lane]
        if rows:
            database.execute(
                *work.deleting([row.ticket for row, _ in rows]),
                *_INSERT_BUSY_LANES(lanes),
            )

    def _rest_lanes_behind(self, waiting: list[WorkRow]) -> None:
        """A head that must wait takes its lane's turn, which ends early if its ticket is voided."""
        lanes = [
            (row.lane, self.queue, row.ticket, row.not_before - self.now, row.not_before)
            for row in waiting
        ]
        if lanes:
            database.execute(*_INSERT_BUSY_LANES(lanes))
            self.changes_at.append(self.now)  # They may have hidden lanes that can go.


@contextmanager
def open_backlog(queue: str) -> Iterator[Backlog]:
    with database.transaction():
        yield Backlog(queue)
