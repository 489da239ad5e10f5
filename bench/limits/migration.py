"""A long history, as the first release stored it, brought up to today's schema."""

import sqlite3
from contextlib import closing
from pathlib import Path

from bench.installation import Installation
from bench.lab import Lab
from bench.limits.caps import Caps, Trial, share_of
from bench.provider import BrokenRound

_RELEASE = Path(__file__).parents[2] / "tests" / "upgrade" / "releases" / "0.1.0"
_MOST_SECONDS = 600
# Each has a request of its own, so that no two share their words.
_HISTORY = (
    """INSERT INTO requests (id, tenant, type, created_at)
       SELECT 'req_' || n, 'old', 'alert', n FROM numbers""",
    """INSERT INTO notices (id, request_id, tenant, kind, name, channels, status, due_at, in_inbox)
       SELECT 'ntc_' || n, 'req_' || n, 'old', 'room', 'ops', '{}', 'delivered', n, FALSE
       FROM numbers""",
    """INSERT INTO deliveries (id, notice_id, tenant, channel, body, first_due_at, status, due_at,
           updated_at, lane, destination, attempts, attempt, tried_at, lease_until, checks,
           reference, event_count)
       SELECT 'dlv_' || n, 'ntc_' || n, 'old', 'hq',
              'The nightly export number ' || n || ' has failed: the disk of its host is full.',
              n, 'delivered', n, n, '', 'C0OPS', 1, 'dlv_' || n || '.1', n, n, 0, 'r' || n, 3
       FROM numbers""",
    """INSERT INTO events (delivery_id, number, kind, at)
       SELECT 'dlv_' || n, number, kind, n FROM numbers CROSS JOIN (
           SELECT 1 AS number, 'queued' AS kind UNION ALL SELECT 2, 'sending'
           UNION ALL SELECT 3, 'delivered') AS story""",
)
_MIGRATED = "SELECT count(*) FROM deliveries JOIN words ON words.id = words_id WHERE tenant = 'old'"


def migrate(lab: Lab, share: float, embedded: bool = False) -> Trial:
    count, caps = share_of(1_000_000, share), Caps(_MOST_SECONDS)
    with lab.installation(embedded) as site:
        _load_the_release(site)
        numbers = f"""WITH RECURSIVE numbers (n) AS (
            SELECT 10000001 UNION ALL SELECT n + 1 FROM numbers WHERE n < {10_000_000 + count})"""
        if site.database_url:
            numbers = f"SET session_replication_role = replica; {numbers}"  # No foreign-key checks.
        for statement in _HISTORY:
            site.sql(f"{numbers} {statement}")
        caps.wait_for(site.start("handbell", "migrate"))
        if not caps.reached and site.sql(_MIGRATED) != [(count,)]:
            raise BrokenRound("a delivery lost its words")
        return caps.trial(f"{count:,} migrated")


def _load_the_release(site: Installation) -> None:
    if site.database_url:
        site.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        site.sql((_RELEASE / "postgres" / "database.sql").read_text())
        return
    for file in (site.folder / ".handbell").iterdir():
        file.unlink()
    with closing(sqlite3.connect(site.folder / ".handbell" / "handbell.db")) as database:
        database.executescript((_RELEASE / "sqlite" / "database.sql").read_text())
        database.execute("PRAGMA journal_mode = wal")
