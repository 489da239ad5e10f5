"""A filter as the address of the list of deliveries has it, and as a reader is told of it."""

from datetime import UTC, datetime
from typing import Any

from fastapi import Request

from handbell import tenant_names
from handbell.pages import inputs
from handbell.pages.responses import link
from handbell.pages.wording import WAITS, clock
from notices.channel import Channel
from notices.errors import Refusal
from notices.status import Status
from notices.terms import Priority
from storage.reads import search
from storage.reads.search import Filter

# Each of these may repeat.
LISTS = (
    "status",
    "channel",
    "tenant",
    "reason",
    "batch",
    "digest",
    "type",
    "priority",
    "waits_for",
)
SWITCHES = {
    "due": "due now",
    "unretried": "not retried",
    "awaits_retry": "waiting for a retry",
}
_TIMES = {"made_from": "made from", "made_before": "made before"}
_CHOICES = {"status": Status, "channel": Channel, "priority": Priority}

Query = dict[str, tuple[str, ...] | str | None]


def read(request: Request, own_tenant: str | None) -> Filter:
    """`own_tenant` is the viewer's, and None for an operator."""
    given = request.query_params
    fields: dict[str, Any] = {
        **{field: _values(field, given.getlist(field), own_tenant) for field in LISTS},
        **{field: bool(given.get(field)) for field in SWITCHES},
        **{field: _moment(field, given.get(field, "").strip()) for field in _TIMES},
    }
    return Filter(**fields)


def as_query(wanted: Filter) -> Query:
    query: Query = {field: getattr(wanted, field) for field in LISTS}
    for field in SWITCHES:
        query[field] = "on" if getattr(wanted, field) else None
    for field in _TIMES:
        moment = getattr(wanted, field)
        query[field] = None if moment is None else clock(moment, "%Y-%m-%dT%H:%M")
    return query


def address(wanted: Filter) -> str:
    return link("/deliveries", **as_query(wanted))


def of_tenant(tenant: str | None) -> Filter:
    """A tenant's own links name it too, so that they mean the same to whoever is sent one."""
    return Filter(tenant=(tenant,) if tenant else ())


def in_words(wanted: Filter) -> list[str]:
    shown = wanted._replace(waits_for=tuple(WAITS.get(one, one) for one in wanted.waits_for))
    lists = {field.replace("_", " "): getattr(shown, field) for field in LISTS}
    times = {words: getattr(wanted, field) for field, words in _TIMES.items()}
    return [
        *(f"{name} {' or '.join(values)}" for name, values in lists.items() if values),
        *(words for field, words in SWITCHES.items() if getattr(wanted, field)),
        *(f"{words} {clock(at, '%Y-%m-%d %H:%M')} UTC" for words, at in times.items() if at),
    ]


def _values(field: str, given: list[str], own_tenant: str | None) -> tuple[str, ...]:
    """Without those that were left empty."""
    meant = [_meant(field, value, own_tenant) for value in given if inputs.name(field, value)]
    return tuple(dict.fromkeys(filter(None, meant)))


def _meant(field: str, typed: str, own_tenant: str | None) -> str:
    """Pasted text brings spaces along, but a tenant's or a batch's name may really have them."""
    trimmed = typed.strip()
    if field == "tenant":
        return tenant_names.meant(typed)
    if field == "batch" and typed != trimmed:
        as_typed = of_tenant(own_tenant)._replace(batch=(typed,))
        return typed if any(search.newest_first(as_typed, 1)) else trimmed
    if field in _CHOICES:
        inputs.choice(field, trimmed, _CHOICES[field])
    return trimmed


def _moment(field: str, typed: str) -> float | None:
    if not typed:
        return None
    try:
        moment = datetime.strptime(typed, "%Y-%m-%dT%H:%M").replace(tzinfo=UTC).timestamp()
    except ValueError:
        raise Refusal(f"“{_TIMES[field]}” takes a time in UTC, such as 2027-01-31T09:00") from None
    return min(max(moment, 1), 2**32)  # No id is outside these, and ids cannot express all else.
