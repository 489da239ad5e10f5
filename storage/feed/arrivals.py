"""Adds events, in the transaction of the change that they tell of."""

from collections.abc import Sequence

from notices.happening import Happening
from storage.engine import database
from storage.engine.sql import OverRows
from storage.models import FeedArrivals

adding = OverRows(
    FeedArrivals,
    Happening._fields,
    """
    INSERT INTO feed_arrivals ({columns}, key)
    SELECT new.*, (SELECT key FROM requests WHERE id = new.request_id) FROM ({rows}) AS new
    """,
)


def add(happenings: Sequence[Happening]) -> None:
    if happenings:
        database.execute(*adding(happenings))
