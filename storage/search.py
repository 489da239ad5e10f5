"""Finds deliveries, newest first, by walking the index that reaches the fewest.

Neither planner can choose that index: SQLite has no statistics, and PostgreSQL's cannot tell a
tenant that is busy now from one that was busy last year. So each query here leaves it one way in.
`column || ''` hides a column from its index, and a subquery for a value cannot become a join.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from storage import database

# How far an index is tried, to judge how many rows it holds.
_SAMPLE = 20_000
_AFTER_EVERY_ID = "~"
_INDEXED = ("reason", "status", "tenant", "channel")  # Each together with the id.

UNRETRIED = "(SELECT 1 FROM deliveries AS retry WHERE retry.retry_of = deliveries.id) IS NULL"
_RECIPIENT = "(SELECT kind || ' ' || name FROM notices WHERE notices.id = notice_id) = ?"


class Filter(NamedTuple):
    status: str | None = None
    tenant: str | None = None
    channel: str | None = None
    reason: str | None = None
    key: str | None = None
    person: str | None = None
    room: str | None = None
    reference: str | None = None
    unretried: bool = False


class _Sql(NamedTuple):
    text: str
    values: Sequence[Any] = ()


class _Index(NamedTuple):
    """The rows of an index that have these leading values, which come in the order of their ids."""

    table: str
    leading: dict[str, str]

    def newest(self, limit: int, before: str, *tests: _Sql, skip: int = 0) -> list[str]:
        # Stated as a range, since with `=` PostgreSQL may walk the primary key instead.
        columns, values = [*self.leading, "id"], list(self.leading.values())
        row = f"({', '.join(columns)})"
        marks = f"({','.join('?' * len(columns))})"
        within = _Sql(f"{row} > {marks} AND {row} < {marks}", [*values, "", *values, before])
        order = ", ".join(f"{column} DESC" for column in columns)
        where = _all([within, *tests])
        sql = f"SELECT id FROM {self.table} WHERE {where.text} ORDER BY {order} LIMIT ? OFFSET ?"
        return [id for (id,) in database.rows(sql, *where.values, limit, skip)]

    def reach(self, before: str = _AFTER_EVERY_ID) -> str:
        """The id that a sample goes back to: the lower, the sparser. Empty if it takes in all."""
        return "".join(self.newest(1, before, skip=_SAMPLE))


def delivery_ids(wanted: Filter, limit: int, before: str | None) -> list[str]:
    """A person's or a room's come by notice, so a retry stands beside what it replaced."""
    before = before or _AFTER_EVERY_ID
    if wanted.person is not None and wanted.room is not None:
        return []
    if wanted.key is not None:
        notices = _notices_with_key(wanted.key, wanted.tenant)
        return _among("notice_id", notices, wanted, limit, before)
    if wanted.reference is not None:
        return _among("reference", [wanted.reference], wanted, limit, before)
    if recipients := _recipients(wanted):
        return _of_recipient(*recipients[0], wanted, limit, before)
    indexes = _indexes(wanted) or [_Index("deliveries", {})]
    if len(indexes) > 1:
        indexes.sort(key=lambda index: index.reach(before))
    return indexes[0].newest(limit, before, *_tests(wanted))


def latest_notices(by: str, term: str, tenant: str | None, limit: int) -> list[str]:
    """Ids, newest first. `by` is person, room, key or reference."""
    if by in ("person", "room"):
        return _notices_of(by, term).newest(limit, _AFTER_EVERY_ID, _of_tenant(tenant))
    if by == "key":
        ids = _notices_with_key(term, tenant)
    else:
        whose = _of_tenant(tenant)
        sql = f"SELECT notice_id FROM deliveries WHERE reference = ? AND {whose.text}"
        ids = [id for (id,) in database.rows(sql, term, *whose.values)]
    return sorted(ids, reverse=True)[:limit]


def without_deliveries(notice_ids: list[str]) -> list[str]:
    """Those that no channel applied to, which no list of deliveries can show."""
    served = _select_in("SELECT notice_id FROM deliveries WHERE notice_id = ANY(?)", notice_ids)
    return [id for id in notice_ids if id not in served]


def _of_recipient(kind: str, name: str, wanted: Filter, limit: int, before: str) -> list[str]:
    notices, others = _notices_of(kind, name), _indexes(wanted)
    if others and notices.reach():
        for index in others:
            if not index.reach():
                [(column, value)] = index.leading.items()
                return _among(column, [value], wanted, limit, before)

    match = _all(_tests(wanted._replace(person=None, room=None)))
    any_match = f"SELECT 1 FROM deliveries WHERE notice_id = notices.id AND {match.text} LIMIT 1"
    tests = [_of_tenant(wanted.tenant), _Sql(f"({any_match}) IS NOT NULL", match.values)]
    # One more, as the notice that the last page ended in may have nothing left.
    ids = notices.newest(limit + 1, _notice_of(before) + _AFTER_EVERY_ID, *tests)
    return _among("notice_id", ids, wanted, limit, before)


def _notices_of(kind: str, name: str) -> _Index:
    return _Index("notices", {"name": name, "kind": kind})


def _notices_with_key(key: str, tenant: str | None) -> list[str]:
    """In two steps: with stale statistics PostgreSQL would join by reading every notice."""
    sql = "SELECT id FROM requests WHERE key = ? AND tenant = COALESCE(?, tenant)"
    requests = [id for (id,) in database.rows(sql, key, tenant)]
    return _select_in("SELECT id FROM notices WHERE request_id = ANY(?)", requests)


def _select_in(sql: str, ids: list[str]) -> list[str]:
    return [id for (id,) in database.rows(sql, ids)]


def _among(column: str, values: list[str], wanted: Filter, limit: int, before: str) -> list[str]:
    """Reads every delivery that has one of these values, so they must be few, and sorts them."""
    if _recipients(wanted):
        place, last = "notice_id || id", _notice_of(before) + before
    else:
        place, last = "id || ''", before
    where = _all([_Sql(f"{place} < ?", [last]), *_tests(wanted)])
    sql = f"""
        SELECT id FROM deliveries WHERE {column} = ANY(?) AND {where.text}
        ORDER BY {place} DESC LIMIT ?
    """
    return [id for (id,) in database.rows(sql, values, *where.values, limit)]


def _notice_of(before: str) -> str:
    """For a delivery that has been purged, a notice's id of the same moment does as well."""
    found = database.rows("SELECT notice_id FROM deliveries WHERE id = ?", before)
    return str(found[0][0]) if found else before.replace("dlv", "ntc", 1)


def _recipients(wanted: Filter) -> list[tuple[str, str]]:
    named = {"person": wanted.person, "room": wanted.room}
    return [(kind, name) for kind, name in named.items() if name is not None]


def _given(wanted: Filter, columns: Sequence[str]) -> dict[str, str]:
    return {name: value for name in columns if (value := getattr(wanted, name)) is not None}


def _indexes(wanted: Filter) -> list[_Index]:
    return [_Index("deliveries", {name: value}) for name, value in _given(wanted, _INDEXED).items()]


def _tests(wanted: Filter) -> list[_Sql]:
    """What a delivery must pass, in a form that draws on no index of its own."""
    columns = _given(wanted, [*_INDEXED, "reference"])
    return [
        *(_Sql(f"deliveries.{name} || '' = ?", [value]) for name, value in columns.items()),
        *(_Sql(_RECIPIENT, [f"{kind} {name}"]) for kind, name in _recipients(wanted)),
        *([_Sql(UNRETRIED)] if wanted.unretried else []),
    ]


def _of_tenant(tenant: str | None) -> _Sql:
    return _Sql("TRUE") if tenant is None else _Sql("tenant || '' = ?", [tenant])


def _all(tests: Sequence[_Sql]) -> _Sql:
    text = " AND ".join(test.text for test in tests) or "TRUE"
    return _Sql(text, [value for test in tests for value in test.values])
