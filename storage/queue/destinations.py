"""The destinations that are failing. A connection's lock guards its rows."""

from collections.abc import Collection

from notices.destination import FailingDestination
from storage.engine import database
from storage.engine.sql import inserting
from storage.engine.statement import Prepared
from storage.models import FailingDestinations

Key = tuple[str, str]  # A connection's name and an address.

_READ = Prepared(
    f"SELECT {', '.join(FailingDestination._fields)} FROM failing_destinations "
    "WHERE address = ANY(?)"
)
_INSERT = inserting(FailingDestinations, FailingDestination._fields)
_DELETE = "DELETE FROM failing_destinations WHERE connection = ? AND address = ?"


def read(keys: Collection[Key]) -> dict[Key, FailingDestination]:
    rows = database.rows(_READ, [address for _, address in keys]) if keys else []
    found = map(FailingDestination._make, rows)
    return {key: one for one in found if (key := (one.connection, one.address)) in keys}


def some_blocked(connection: str) -> set[str]:
    """Two addresses, or as many as there are."""
    sql = "SELECT address FROM failing_destinations WHERE connection = ? AND was_blocked LIMIT 2"
    return {address for (address,) in database.rows(sql, connection)}


def replace(were: dict[Key, FailingDestination], are: dict[Key, FailingDestination]) -> None:
    stale = [(_DELETE, key) for key in were if are.get(key) != were[key]]
    fresh = [one for key, one in are.items() if one != were.get(key)]
    if stale or fresh:
        database.execute(*stale, *_INSERT(fresh))


def forget(connection: str, failed_before: float) -> None:
    sql = "DELETE FROM failing_destinations WHERE connection = ? AND failed_at < ?"
    database.execute((sql, [connection, failed_before]))


def forget_all(connection: str) -> None:
    database.execute(("DELETE FROM failing_destinations WHERE connection = ?", [connection]))


def connections_with_some(failed_before: float) -> list[str]:
    sql = "SELECT DISTINCT connection FROM failing_destinations WHERE failed_at < ?"
    return [name for (name,) in database.rows(sql, failed_before)]


def shift(connection: str, seconds: float) -> None:
    sql = """
        UPDATE failing_destinations SET since = since + ?, failed_at = failed_at + ?
        WHERE connection = ?
    """
    database.execute((sql, [seconds, seconds, connection]))
