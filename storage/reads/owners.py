"""Which tenants know a person."""

from collections.abc import Collection, Sequence

from storage import people
from storage.engine import database

# Steps from one tenant's keys to the next's, without reading those between.
_TENANTS_WITH_PEOPLE = """
    WITH RECURSIVE owners (tenant) AS (
        SELECT (SELECT tenant FROM people ORDER BY key LIMIT 1)
        UNION ALL
        SELECT (
            SELECT people.tenant FROM people
            WHERE key >= length(owners.tenant) || ':' || owners.tenant || ';' ORDER BY key LIMIT 1
        ) FROM owners WHERE owners.tenant IS NOT NULL
    ) SELECT tenant FROM owners WHERE tenant IS NOT NULL
"""


def of_record(id: str, among: Collection[str]) -> set[str]:
    """Those that have stored them. With none named, every tenant is tried."""
    tenants = among or [tenant for (tenant,) in database.rows(_TENANTS_WITH_PEOPLE)]
    return {tenant for tenant, _ in people.read([(tenant, id) for tenant in tenants])}


def of_notices(ids: Sequence[str]) -> set[str]:
    rows = database.rows("SELECT tenant FROM notices WHERE id = ANY(?)", list(ids))
    return {tenant for (tenant,) in rows}
