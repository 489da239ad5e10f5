"""The statement with which a `Change` updates the deliveries that it has read."""

from functools import cache

from notices.delivery import Delivery
from storage.engine.sql import OverRows
from storage.engine.statement import Statement
from storage.models import Deliveries
from storage.records import DELIVERY_COLUMNS, delivery_row


def updating_if_still_as_read(changed: list[tuple[Delivery, Delivery]]) -> list[Statement]:
    """Carries only the columns that differ somewhere, which for most moves are few."""
    before = zip(*(delivery_row(was) for was, _ in changed), strict=True)
    after = zip(*(delivery_row(new) for _, new in changed), strict=True)
    differing = {
        name: new_values
        for name, old_values, new_values in zip(DELIVERY_COLUMNS, before, after, strict=False)
        if new_values != old_values or name == "updated_at"
    }
    as_read = [(was.id, was.status, was.ticket) for was, _ in changed]
    news = zip(*differing.values(), strict=True)
    return _update_of(*differing)([(*key, *new) for key, new in zip(as_read, news, strict=True)])


@cache
def _update_of(*columns: str) -> OverRows:
    return OverRows(
        Deliveries,
        ("id", "status AS old_status", "ticket AS old_ticket", *columns),
        f"""
        UPDATE deliveries SET {", ".join(f"{name} = new.{name}" for name in columns)}
        FROM ({{rows}}) AS new
        WHERE deliveries.id {{keys}} AND deliveries.id = new.id
          AND deliveries.status || COALESCE(deliveries.ticket, '')
              = new.old_status || COALESCE(new.old_ticket, '')
        """,
    )
