"""Direct conversations that were opened, so that no provider is asked for one twice."""

from collections.abc import Collection
from typing import NamedTuple

from storage.engine import database
from storage.engine.statement import Prepared

_READ = Prepared("""
    SELECT connection, address, credentials, destination FROM opened_conversations
    WHERE address = ANY(?) AND connection = ANY(?)
""")
_REMEMBER = """
    INSERT INTO opened_conversations (connection, address, credentials, destination)
    VALUES (?, ?, ?, ?) ON CONFLICT (address, connection)
    DO UPDATE SET credentials = excluded.credentials, destination = excluded.destination
"""


class Opening(NamedTuple):
    connection: str
    address: str
    credentials: str  # A digest. Another token may be another workspace's.


def known(openings: Collection[Opening]) -> dict[Opening, str]:
    if not openings:
        return {}
    addresses, names = [one.address for one in openings], [one.connection for one in openings]
    return {Opening(*key): found for *key, found in database.rows(_READ, addresses, names)}


def remember(opening: Opening, destination: str) -> None:
    database.execute((_REMEMBER, [*opening, destination]))


def forget(connection: str, address: str) -> None:
    sql = "DELETE FROM opened_conversations WHERE connection = ? AND address = ?"
    database.execute((sql, [connection, address]))
