"""Finds deliveries by walking the index that reaches the fewest.

Neither planner can choose that index: SQLite has no statistics, and PostgreSQL's cannot tell a
tenant that is busy now from one that was busy last year. So each query here leaves it one way in.
`column || ''` hides a column from its index, and a subquery for a value cannot become a join.

A filter with several values walks a stretch of that index for each, and merges them.
"""

import heapq
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from notices import late_word
from notices.errors import Refusal
from notices.ids import first_id_at
from storage.engine import database
from storage.engine.chunks import chunks
from storage.reads import conditions
from storage.reads.conditions import Sql, all_of, one_of

MAX_VALUES = 100  # Of one filter.
# How far an index is tried, to judge how many rows it holds.
_SAMPLE = 20_000
_AFTER_EVERY_ID = "~"
_INDEXED = ("reason", "status", "tenant", "channel", "batch", "digest")  # Each with the id.

_RECIPIENT = "(SELECT kind || ' ' || name FROM notices WHERE notices.id = notice_id) = ANY(?)"

Values = tuple[str, ...]


class Filter(NamedTuple):
    """A delivery must have one of the values of each field that has any."""

    status: Values = ()
    tenant: Values = ()
    channel: Values = ()
    reason: Values = ()
    key: Values = ()
    person: Values = ()
    room: Values = ()
    reference: Values = ()
    batch: Values = ()
    digest: Values = ()  # The notices that carry them.
    type: Values = ()
    priority: Values = ()
    waits_for: Values = ()
    made_from: float | None = None
    made_before: float | None = None
    due: bool = False  # Its time has come.
    unretried: bool = False
    awaits_retry: bool = False
    but_not: frozenset[str] = frozenset()  # Ids.


class _Walk(NamedTuple):
    page: int  # How many ids are read at a time.
    before: str = _AFTER_EVERY_ID
    after: str = ""
    descending: bool = True

    def past(self, id: str) -> "_Walk":
        return self._replace(before=id) if self.descending else self._replace(after=id)


class _Stretch(NamedTuple):
    """The rows of an index that have these leading values, which come in the order of their ids."""

    table: str
    leading: dict[str, str]

    def ids(self, walk: _Walk, tests: Sequence[Sql]) -> Iterator[str]:
        while True:
            ids = self._page(walk, tests)
            yield from ids
            if len(ids) < walk.page:
                return
            walk = walk.past(ids[-1])

    def reach(self, before: str) -> str:
        return "".join(self._page(_Walk(1, before), [], skip=_SAMPLE))

    def _page(self, walk: _Walk, tests: Sequence[Sql], skip: int = 0) -> list[str]:
        # Stated as a range, since with `=` PostgreSQL may walk the primary key instead.
        columns, values = [*self.leading, "id"], list(self.leading.values())
        row = f"({', '.join(columns)})"
        marks = f"({','.join('?' * len(columns))})"
        bounds = [*values, walk.after, *values, walk.before]
        # Some indexes leave out nulls, and no planner sees that a range of rows does too.
        present = [Sql(f"{column} IS NOT NULL") for column in self.leading]
        where = all_of([Sql(f"{row} > {marks} AND {row} < {marks}", bounds), *present, *tests])
        order = ", ".join(f"{column} DESC" if walk.descending else column for column in columns)
        sql = f"SELECT id FROM {self.table} WHERE {where.text} ORDER BY {order} LIMIT ? OFFSET ?"
        with database.connected():
            read = (sql, [*where.values, walk.page, skip])
            return [id for (id,) in database.execute(*database.walking_indexes(), read).fetchall()]


class _Index(NamedTuple):
    """One stretch for each value of a filter."""

    stretches: list[_Stretch]

    def ids(self, walk: _Walk, tests: Sequence[Sql]) -> Iterator[str]:
        each = (stretch.ids(walk, tests) for stretch in self.stretches)
        return iter(heapq.merge(*each, reverse=walk.descending))

    def reach(self, before: str = _AFTER_EVERY_ID) -> str:
        """The id that a sample goes back to: the lower, the sparser. Empty if it takes in all."""
        return max(stretch.reach(before) for stretch in self.stretches)


def newest_first(wanted: Filter, page: int, before: str | None = None) -> Iterator[str]:
    """Ids. A person's or a room's come by notice, so a retry stands beside what it replaced."""
    return _ids(wanted, _Walk(page, before or _AFTER_EVERY_ID))


def oldest_first(wanted: Filter, page: int) -> Iterator[str]:
    """Ids of those that are stored now, so that a bulk retry never meets what it has made."""
    [(newest,)] = database.rows("SELECT max(id) FROM deliveries")
    # Under a recipient the order is by notice, and a retry joins a notice that is already passed.
    before = _AFTER_EVERY_ID if _recipients(wanted) else f"{newest or ''}{_AFTER_EVERY_ID}"
    return _ids(wanted, _Walk(page, before, descending=False))


def count(wanted: Filter) -> int:
    """Reads every delivery that has the filter's reasons, or else its statuses. Name rare ones."""
    column, values = next(iter(_given(wanted, ["reason", "status"]).items()))
    where = all_of([one_of(column, values), *_tests(wanted)])
    sql = f"SELECT count(*) FROM deliveries WHERE {where.text}"
    return int(database.rows(sql, *where.values)[0][0])


def latest_notices(by: str, term: str, tenants: Values, limit: int) -> list[str]:
    """Ids, newest first. `by` is person, room, key or reference."""
    whose = one_of("tenant || ''", tenants)
    if by in ("person", "room"):
        return next(chunks(_notices_of(by, [term]).ids(_Walk(limit), [whose]), limit), [])
    if by == "key":
        ids = _notices_with_keys([term], tenants)
    else:
        sql = f"SELECT notice_id FROM deliveries WHERE reference = ? AND {whose.text}"
        ids = _select(sql, term, *whose.values)
    return sorted(ids, reverse=True)[:limit]


def without_deliveries(notice_ids: list[str]) -> list[str]:
    """Those that no channel applied to, which no list of deliveries can show."""
    served = _select("SELECT notice_id FROM deliveries WHERE notice_id = ANY(?)", notice_ids)
    return [id for id in notice_ids if id not in served]


def _ids(wanted: Filter, walk: _Walk) -> Iterator[str]:
    for name, values in wanted._asdict().items():
        if isinstance(values, tuple) and len(values) > MAX_VALUES:
            raise Refusal.at(name, f"is past the limit of {MAX_VALUES} values")
    if wanted.person and wanted.room:
        return iter(())
    if wanted.key:
        return _among("notice_id", _notices_with_keys(wanted.key, wanted.tenant), wanted, walk)
    if wanted.reference:
        return _among("reference", wanted.reference, wanted, walk)
    if recipients := _recipients(wanted):
        return _of_recipients(_notices_of(*recipients[0]), wanted, walk)
    if wanted.made_from is not None:
        walk = walk._replace(after=first_id_at("dlv", wanted.made_from))
    if wanted.made_before is not None:
        walk = walk._replace(before=min(walk.before, first_id_at("dlv", wanted.made_before)))
    indexes = list(_indexes(wanted).values()) or [_Index([_Stretch("deliveries", {})])]
    if len(indexes) > 1:
        indexes.sort(key=lambda index: index.reach(walk.before))
    return indexes[0].ids(walk, _tests(wanted))


def _of_recipients(notices: _Index, wanted: Filter, walk: _Walk) -> Iterator[str]:
    others = _indexes(wanted)
    if others and notices.reach():
        for column, index in others.items():
            if not index.reach():
                yield from _among(column, _given(wanted, [column])[column], wanted, walk)
                return

    match = all_of(_tests(wanted._replace(person=(), room=())))
    any_match = f"SELECT 1 FROM deliveries WHERE notice_id = notices.id AND {match.text} LIMIT 1"
    whose = one_of("tenant || ''", wanted.tenant)
    tests = [whose, Sql(f"({any_match}) IS NOT NULL", match.values)]
    # One more, as the notice that the last page ended in may have nothing left.
    over_notices = walk._replace(
        page=walk.page + 1, before=_notice_of(walk.before) + _AFTER_EVERY_ID
    )
    for ids in chunks(notices.ids(over_notices, tests), over_notices.page):
        yield from _among("notice_id", ids, wanted, walk)


def _notices_of(kind: str, names: Sequence[str]) -> _Index:
    return _Index([_Stretch("notices", {"name": name, "kind": kind}) for name in set(names)])


def _notices_with_keys(keys: Sequence[str], tenants: Values) -> list[str]:
    """In two steps: with stale statistics PostgreSQL would join by reading every notice."""
    where = all_of([one_of("key", keys), one_of("tenant", tenants)])
    requests = _select(f"SELECT id FROM requests WHERE {where.text}", *where.values)
    return _select("SELECT id FROM notices WHERE request_id = ANY(?)", requests)


def _select(sql: str, *values: Any) -> list[str]:
    return [id for (id,) in database.rows(sql, *values)]


def _among(column: str, values: Sequence[str], wanted: Filter, walk: _Walk) -> Iterator[str]:
    """Reads every delivery that has one of these values, so they must be few, and sorts them."""
    if _recipients(wanted):
        place, last = "notice_id || id", _notice_of(walk.before) + walk.before
    else:
        place, last = "id || ''", walk.before
    where = all_of([Sql(f"{place} < ?", [last]), *_tests(wanted)])
    sql = f"""
        SELECT id FROM deliveries WHERE {column} = ANY(?) AND {where.text}
        ORDER BY {place} {"DESC" if walk.descending else "ASC"}
    """
    return iter(_select(sql, list(values), *where.values))


def _notice_of(before: str) -> str:
    """For a delivery that has been purged, a notice's id of the same moment does as well."""
    found = _select("SELECT notice_id FROM deliveries WHERE id = ?", before)
    return found[0] if found else before.replace("dlv", "ntc", 1)


def _recipients(wanted: Filter) -> list[tuple[str, Values]]:
    named = {"person": wanted.person, "room": wanted.room}
    return [(kind, names) for kind, names in named.items() if names]


def _given(wanted: Filter, columns: Sequence[str]) -> dict[str, list[str]]:
    """Each value once. A reason also finds the deliveries that late word has contradicted."""
    reasons = tuple(one for reason in wanted.reason for one in late_word.spellings(reason))
    given = wanted._replace(reason=reasons)._asdict()
    return {column: sorted(set(given[column])) for column in columns if given[column]}


def _indexes(wanted: Filter) -> dict[str, _Index]:
    return {
        column: _Index([_Stretch("deliveries", {column: value}) for value in values])
        for column, values in _given(wanted, _INDEXED).items()
    }


def _tests(wanted: Filter) -> list[Sql]:
    """What a delivery must pass, in a form that draws on no index of its own."""
    columns = _given(wanted, [*_INDEXED, "reference", "waits_for"])
    recipients = [[f"{kind} {name}" for name in names] for kind, names in _recipients(wanted)]
    tests = [
        *(one_of(f"deliveries.{column} || ''", values) for column, values in columns.items()),
        *(Sql(_RECIPIENT, [names]) for names in recipients),
    ]
    if wanted.type:
        tests.append(one_of(conditions.TYPE, wanted.type))
    if wanted.priority:
        tests.append(conditions.has_priority(wanted.priority))
    if wanted.made_from is not None:
        tests.append(Sql("deliveries.id || '' >= ?", [first_id_at("dlv", wanted.made_from)]))
    if wanted.made_before is not None:
        tests.append(Sql("deliveries.id || '' < ?", [first_id_at("dlv", wanted.made_before)]))
    if wanted.due:
        tests.append(Sql("deliveries.due_at + 0 <= (SELECT epoch_now())"))
    if wanted.unretried:
        tests.append(Sql(conditions.UNRETRIED))
    if wanted.awaits_retry:
        tests.append(conditions.awaits_retry())
    if wanted.but_not:
        tests.append(Sql("NOT deliveries.id || '' = ANY(?)", [list(wanted.but_not)]))
    return tests
