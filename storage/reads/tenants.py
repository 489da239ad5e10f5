"""Which tenants exist. No table lists them: a delivery, a key or a connection names each."""

from storage.engine import database

# Jumps along the index from each name to the next, so the length of the history does not count.
_NEXT = "SELECT tenant FROM deliveries WHERE tenant {} ORDER BY tenant LIMIT 1"
_NAMES = f"""
    WITH RECURSIVE found (name) AS (
        SELECT ({_NEXT.format("> ''")})
        UNION ALL SELECT ({_NEXT.format("> name")}) FROM found WHERE name IS NOT NULL
    )
    SELECT name FROM found UNION SELECT tenant FROM api_keys
    UNION SELECT tenant FROM slack_workspaces
"""
_EXISTS = f"""
    SELECT ({_NEXT.format(">= ?")}) = ?
        OR EXISTS (SELECT 1 FROM api_keys WHERE tenant = ?)
        OR EXISTS (SELECT 1 FROM slack_workspaces WHERE tenant = ?)
"""


def exists(name: str) -> bool:
    return bool(database.rows(_EXISTS, name, name, name, name)[0][0])


def names() -> list[str]:
    return sorted(name for (name,) in database.rows(_NAMES) if name is not None)
