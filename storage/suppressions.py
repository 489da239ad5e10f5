"""The addresses that must not be sent to. Each is known only by its keyed hash."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from notices.suppression import Cause, Suppression
from storage import keyed_hashes, lock_spaces, models
from storage.engine import database
from storage.engine.sql import inserting
from storage.engine.statement import Prepared

_STORED = Suppression._fields[:-1]
_READ = Prepared(f"""
    SELECT digest, {", ".join(_STORED)}, (SELECT tenant FROM deliveries WHERE id = delivery_id)
    FROM suppressions
    WHERE digest = ANY(?) AND (until IS NULL OR until > (SELECT epoch_now()))
""")
# One that has no end keeps the time at which it began.
_ADD = inserting(
    models.Suppressions,
    ("digest", *_STORED),
    """ON CONFLICT (digest, cause, tenant, category) DO UPDATE
       SET at = excluded.at, until = excluded.until, delivery_id = excluded.delivery_id
       WHERE excluded.until IS NOT NULL""",
)
_LIFT = "DELETE FROM suppressions WHERE digest = ? AND cause = ? AND tenant = ? AND category = ?"
_COUNT = "SELECT cause, count(*) FROM suppressions WHERE until IS NULL OR until > ? GROUP BY cause"
_STRENGTH = {cause: place for place, cause in enumerate(Cause)}


def digest_of(address: str) -> str:
    """`address` is as its adapter spells it. Mailboxes that differ only in case are one."""
    return keyed_hashes.of("address", address.lower())


def read(addresses: Iterable[str]) -> dict[str, list[Suppression]]:
    digest_by_address = {address: digest_of(address) for address in addresses}
    found = by_digest(set(digest_by_address.values()))
    return {address: found[one] for address, one in digest_by_address.items() if one in found}


def by_digest(wanted: Collection[str]) -> dict[str, list[Suppression]]:
    """Those in force, the strongest first."""
    rows = database.rows(_READ, list(wanted)) if wanted else []
    found = defaultdict(list)
    for digest, cause, *rest in sorted(rows, key=lambda row: _STRENGTH[row[1]]):
        found[digest].append(Suppression(Cause(cause), *rest))
    return dict(found)


def counts() -> dict[str, int]:
    """Of those in force, by cause."""
    found = {row[0]: row[1] for row in database.rows(_COUNT, database.now())}
    return {cause.value: found.get(cause, 0) for cause in Cause}


def lock(wanted: Iterable[str]) -> None:
    """Holds these digests for the transaction. A START cannot lift a row that it cannot yet see."""
    if locks := database.exclusive(
        lock_spaces.ADDRESSES, (int(digest[:7], 16) for digest in wanted)
    ):
        database.execute(*locks)


def add(digest: str, suppression: Suppression) -> bool:
    """In a transaction. Before acknowledging it, wait for the claims that are under way.

    Returns whether it is new, or now lasts longer.
    """
    return bool(database.execute(*_ADD([(digest, *suppression[: len(_STORED)])])).rowcount)


def lift(digest: str, cause: Cause, tenant: str = "", category: str = "") -> bool:
    """In a transaction."""
    return bool(database.execute((_LIFT, (digest, cause.value, tenant, category))).rowcount)
