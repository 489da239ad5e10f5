"""The work table as dispatch sees it.

Each query jumps along one index from flow to flow or lane to lane, so choosing costs the same
whatever waits behind. Dispatch waits for no lock while it holds a work row.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from notices.channel import QUEUES, Channel
from notices.flow import Flow, KeyRange
from notices.terms import RANK, Priority
from storage import lock_spaces
from storage.engine import database
from storage.engine.sql import inserting
from storage.engine.statement import Prepared
from storage.models import BusyLanes
from storage.queue import work

# All of it, however much: work left unmarked would miss its tenant's turn and its place in line.
_MARK_DUE_WORK_READY = Prepared("""
    UPDATE work SET ready = TRUE WHERE id = ANY(ARRAY(
        SELECT id FROM work WHERE NOT ready AND queue = ? AND due_at <= (SELECT epoch_now())
        FOR UPDATE SKIP LOCKED))
""")
_FREE_RESTED_LANES = Prepared("""
    DELETE FROM busy_lanes WHERE lane = ANY(ARRAY(
        SELECT lane FROM busy_lanes WHERE queue = ? AND free_at <= (SELECT epoch_now())
        FOR UPDATE SKIP LOCKED)) AND free_at + 0 <= epoch_now()
""")
_NEXT_FLOW = """
    SELECT flow FROM work WHERE ready AND queue = ? AND flow > {} AND flow < ? ORDER BY flow LIMIT 1
"""
_AT_A_GLANCE = Prepared(f"""
    SELECT epoch_now(),
           (SELECT due_at FROM work WHERE NOT ready AND queue = ? ORDER BY due_at LIMIT 1),
           (SELECT free_at FROM busy_lanes WHERE queue = ? AND free_at IS NOT NULL
            ORDER BY free_at LIMIT 1),
           {", ".join([f"({_NEXT_FLOW.format('?')})"] * len(Priority))}
""")
_FLOWS_AFTER = Prepared(f"""
    WITH RECURSIVE flows (name) AS (
        SELECT ({_NEXT_FLOW.format("?")})
        UNION ALL
        SELECT ({_NEXT_FLOW.format("name")}) FROM flows WHERE name IS NOT NULL)
    SELECT flow, channel, tenant, lane, type <> (
        SELECT type FROM work WHERE ready AND queue = first.queue AND flow = first.flow
        ORDER BY lane DESC, type DESC LIMIT 1)
    FROM work AS first WHERE id = ANY(ARRAY(
        SELECT (SELECT id FROM work WHERE ready AND queue = ? AND flow = name
                ORDER BY lane, type, due_at, delivery_id LIMIT 1)
        FROM flows WHERE name IS NOT NULL LIMIT ?))
""")
_IN_FLOW = "FROM work WHERE ready AND queue = ? AND flow = ?"
_NEXT_TYPE = f"SELECT type {_IN_FLOW} AND lane = '' AND type > {{}} ORDER BY type LIMIT 1"
_TYPES = Prepared(f"""
    WITH RECURSIVE types (name) AS (
        SELECT ({_NEXT_TYPE.format("''")})
        UNION ALL
        SELECT ({_NEXT_TYPE.format("name")}) FROM types WHERE name IS NOT NULL)
    SELECT name FROM types WHERE name IS NOT NULL
""")
_LOCK_OLDEST, _LOCK_OLDEST_OF_TYPE = (
    Prepared(f"""
        SELECT delivery_id, id, lane, not_before {_IN_FLOW} AND lane = '' {of_type}
        AND NOT id = ANY(?) ORDER BY type, due_at, delivery_id LIMIT ? FOR UPDATE SKIP LOCKED
    """)
    for of_type in ("", "AND type = ?")
)
_IS_FREE = (
    "(SELECT 1 FROM busy_lanes WHERE busy_lanes.lane = {} AND from_rank <= ? LIMIT 1) IS NULL"
)
_NEXT_LANE = f"SELECT lane {_IN_FLOW} AND lane > {{}} ORDER BY lane LIMIT 1"
_HEAD = f"""
    SELECT id {_IN_FLOW} AND lane = name AND NOT tenant = ANY(?)
    ORDER BY type, due_at, delivery_id LIMIT 1
"""
_LOCK_HEADS_OF_FREE_LANES = Prepared(f"""
    WITH RECURSIVE lanes (name) AS (
        SELECT ({_NEXT_LANE.format("?")})
        UNION ALL
        SELECT ({_NEXT_LANE.format("name")}) FROM lanes WHERE name IS NOT NULL)
    SELECT delivery_id, id, lane, not_before FROM work WHERE id = ANY(ARRAY(
        SELECT ({_HEAD}) FROM lanes
        WHERE name IS NOT NULL AND NOT name = ANY(?) AND {_IS_FREE.format("name")}
        LIMIT ?))
    FOR UPDATE SKIP LOCKED
""")
_LOCK_IF_LANE_IS_FREE = f"""
    SELECT delivery_id, id, lane, not_before FROM work
    WHERE id = ? AND flow = ? AND {_IS_FREE.format("work.lane")}
    FOR UPDATE SKIP LOCKED
"""
_BUSY = Prepared("SELECT lane FROM busy_lanes WHERE lane = ANY(?)")
_INSERT_BUSY_LANES = inserting(
    BusyLanes, ("lane", "from_rank", "queue", "ticket", "gap", "free_at")
)
_FOR_ALL_PRIORITIES = 0
_PACE_OF = "pace of {}"  # A connection rests as a lane of this name.


class WorkRow(NamedTuple):
    delivery_id: str
    ticket: str
    lane: str
    not_before: float


class Waiting(NamedTuple):
    flow: Flow
    has_several_types: bool


class Backlog:
    """One dispatcher's view. It gives each row once, and one row of each lane."""

    def __init__(self, queue: str) -> None:
        self.queue = queue
        ranges = [value for one in Priority for value in (queue, *KeyRange.of(one))]
        cursor = database.execute(
            # One dispatcher at a time for a queue, so that a lane is never given out twice.
            *database.exclusive(lock_spaces.DISPATCH, [QUEUES.index(queue)]),
            *database.walking_indexes(),
            (_MARK_DUE_WORK_READY, [queue]),
            (_FREE_RESTED_LANES, [queue]),
            (_AT_A_GLANCE, [queue, queue, *ranges]),
        )
        now, work_due_at, lane_free_at, *first_flows = cursor.fetchall()[0]
        self.now: float = now
        self.changes_at: list[float] = [at for at in (work_due_at, lane_free_at) if at is not None]
        # Those that have due work, the highest first.
        self.priorities = [one for one, flow in zip(Priority, first_flows, strict=True) if flow]
        self._given: list[WorkRow] = []

    def expect_change_at(self, moment: float) -> None:
        if moment > self.now:
            self.changes_at.append(moment)

    def flows(self, priority: Priority, keys: KeyRange, limit: int) -> dict[str, Waiting]:
        """By key, and in that order. Each is known by its first row."""
        first, each_next = [self.queue, *keys], [self.queue, keys.before]
        found = database.rows(_FLOWS_AFTER, *first, *each_next, self.queue, limit)
        return {
            key: Waiting(Flow.of(priority, Channel(channel), tenant, lane), bool(has_several_types))
            for key, channel, tenant, lane, has_several_types in sorted(found)
        }

    def types_in(self, flow: str) -> list[str]:
        return [name for (name,) in database.rows(_TYPES, self.queue, flow, self.queue, flow)]

    def lock_oldest(self, flow: str, limit: int, type: str | None = None) -> list[WorkRow]:
        sql, of_type = (_LOCK_OLDEST_OF_TYPE, [type]) if type else (_LOCK_OLDEST, [])
        given = [row.ticket for row in self._given]
        return self._give(_rows(sql, self.queue, flow, *of_type, given, limit))

    def lock_heads(self, flow: Flow, after: str, limit: int, paused: list[str]) -> list[WorkRow]:
        """The oldest row of each free lane past `after`, leaving out the paused tenants'."""
        in_flow, rank = [self.queue, flow.key], RANK[flow.priority]
        first_lane, next_lane, head = [*in_flow, after], in_flow, [*in_flow, paused]
        free = [[row.lane for row in self._given], rank]
        # A lane that holds only paused work has no head, so no limit can be trusted to reach one.
        most = 10**9 if paused else limit
        heads = _rows(_LOCK_HEADS_OF_FREE_LANES, *first_lane, *next_lane, *head, *free, most)
        self._rest_lanes_behind([head for head in heads if head.not_before > self.now], rank)
        due = [head for head in heads if head.not_before <= self.now]
        return self._give(sorted(due, key=lambda row: row.lane)[:limit])

    def lock_ticket(self, flow: Flow, ticket: str | None) -> list[WorkRow]:
        found = _rows(_LOCK_IF_LANE_IS_FREE, ticket, flow.key, RANK[flow.priority])
        return self._give([row for row in found if row not in self._given])

    def resting(self, connections: Collection[str]) -> set[str]:
        lanes = {_PACE_OF.format(name): name for name in connections}
        return {lanes[lane] for (lane,) in database.rows(_BUSY, list(lanes))} if lanes else set()

    def rest(self, connection: str, until: float) -> None:
        lane = (_PACE_OF.format(connection), _FOR_ALL_PRIORITIES, self.queue, "")
        database.execute(*_INSERT_BUSY_LANES([(*lane, until - self.now, until)]))
        self.expect_change_at(until)

    def handed_out(self, rows: Sequence[tuple[WorkRow, float]]) -> None:
        """Deletes rows that the broker confirmed. Each comes with the gap that its lane keeps."""
        lanes = [
            (row.lane, _FOR_ALL_PRIORITIES, self.queue, row.ticket, gap, None)
            for row, gap in rows
            if row.lane
        ]
        if rows:
            database.execute(
                *work.deleting([row.ticket for row, _ in rows]),
                *_INSERT_BUSY_LANES(lanes),
            )

    def _give(self, rows: list[WorkRow]) -> list[WorkRow]:
        self._given += rows
        return rows

    def _rest_lanes_behind(self, waiting: list[WorkRow], rank: int) -> None:
        """A head that must wait keeps back all but higher priorities, until its ticket is void."""
        lanes = [
            (row.lane, rank, self.queue, row.ticket, row.not_before - self.now, row.not_before)
            for row in waiting
        ]
        if lanes:
            database.execute(*_INSERT_BUSY_LANES(lanes))
            self.changes_at.append(self.now)  # They may have hidden lanes that can go.


def _rows(sql: str, *values: Any) -> list[WorkRow]:
    return list(map(WorkRow._make, database.rows(sql, *values)))


@contextmanager
def open_backlog(queue: str) -> Iterator[Backlog]:
    with database.transaction():
        yield Backlog(queue)
