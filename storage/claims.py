"""Lets a change that forbids a send wait for the claims that may not have seen it.

Each claim holds a shared lock before it reads anything. Nothing ever asks for that lock alone, so
no claim waits for it. On SQLite there is one writer at a time, and so nothing to wait for.
"""

import time

from storage import lock_spaces
from storage.engine import database
from storage.engine.statement import Prepared, Statement

_ANNOUNCE = Prepared(f"SELECT pg_advisory_xact_lock_shared({lock_spaces.CLAIMS}, 0)")
_UNDER_WAY = f"""
    SELECT virtualtransaction FROM pg_locks
    WHERE locktype = 'advisory' AND classid = {lock_spaces.CLAIMS}
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""
_POLL_SECONDS = 0.005


def announcing() -> list[Statement]:
    return [(_ANNOUNCE, ())] if database.is_postgres() else []


def wait_for_those_under_way() -> None:
    """Call it after the change's commit, and before anyone is told that the change holds."""
    under_way = set(database.rows(_UNDER_WAY)) if database.is_postgres() else set()
    while under_way:
        time.sleep(_POLL_SECONDS)
        under_way &= set(database.rows(_UNDER_WAY))
