"""Notices that the database is a restored copy, which holds as open what has since been sent.

The one row of `origin` has a stamp that stays true through a restart, a crash or a failover, and
that a copy cannot keep true:

- On PostgreSQL it is the id of the transaction that wrote the row, and the id of its table.
  Loading a dump writes the row again, under other ids.
- On SQLite it counts claims, and a file beside the database has the same count. An older
  database has the lower one.
"""

import logging
from collections.abc import Collection, Iterator

from storage import claim_count, digest_windows
from storage.engine import database
from storage.engine.statement import Prepared
from storage.feed import upkeep

log = logging.getLogger(__name__)

_IS_A_COPY = "stamp <> xmin || '/' || tableoid"
_READ_POSTGRES = Prepared(f"SELECT {_IS_A_COPY}, restored_at FROM origin WHERE id = 1")
_FRESH_STAMP = "stamp = (txid_current() & 4294967295) || '/' || tableoid"
_LAST_IN_USE = """(
    SELECT max(at) FROM (
        SELECT max(created_at) AS at FROM requests
        UNION ALL SELECT at FROM last_times WHERE name = 'sweep') AS signs)
"""
_NOTICE = f"restored_at = epoch_now(), copied_at = {_LAST_IN_USE}"
# The clock may be behind, so what was due by the copy's own times counts too.
_KEEP_BACK = """
    INSERT INTO kept_back (delivery_id) SELECT id FROM deliveries
    WHERE status IN ('queued', 'sending', 'ambiguous')
    AND (first_due_at <= epoch_now() OR first_due_at <= (SELECT copied_at FROM origin)
         OR first_due_at <= updated_at OR attempt IS NOT NULL)
    ON CONFLICT DO NOTHING
"""
_PER_BATCH = 200


def noticed_at() -> float | None:
    """When a restore was noticed, unless an operator has settled it since.

    It looks for a new one, so call it outside any transaction: a rollback must not undo that.
    """
    restored_at: float | None = _on_postgres() if database.is_postgres() else _on_sqlite()
    return restored_at


def settle() -> None:
    stamp = f", {_FRESH_STAMP}" if database.is_postgres() else ""
    with database.transaction():
        database.execute((f"UPDATE origin SET restored_at = NULL, copied_at = NULL{stamp}", ()))
        database.execute(("DELETE FROM kept_back", ()))


def copied_at() -> float | None:
    """The backup that was restored was taken at this time or later."""
    moment: float | None = database.rows("SELECT copied_at FROM origin")[0][0]
    return moment


def kept_back_among(ids: Collection[str]) -> set[str]:
    sql = "SELECT delivery_id FROM kept_back WHERE delivery_id = ANY(?)"
    return {id for (id,) in database.rows(sql, list(ids))}


def every_kept_back() -> Iterator[list[str]]:
    """A batch at a time."""
    sql = f"SELECT delivery_id FROM kept_back WHERE delivery_id > ? ORDER BY 1 LIMIT {_PER_BATCH}"
    last = ""
    while ids := [id for (id,) in database.rows(sql, last)]:
        yield ids
        last = ids[-1]


def _on_postgres() -> float | None:
    is_a_copy, restored_at = database.rows(_READ_POSTGRES)[0]
    if not is_a_copy:
        return restored_at  # type: ignore[no-any-return]
    notice = f"UPDATE origin SET {_FRESH_STAMP}, {_NOTICE} WHERE {_IS_A_COPY}"
    with database.transaction():
        if database.execute((notice, ())).rowcount:
            _keep_back()
    return _on_postgres()


def _on_sqlite() -> float | None:
    if not _counts_agree():
        with database.transaction():
            if not _counts_agree():
                _stamp_sqlite()
        claim_count.write_to_file(0, durably=True)
    return database.rows("SELECT restored_at FROM origin")[0][0]  # type: ignore[no-any-return]


def _counts_agree() -> bool:
    beside = claim_count.in_file()  # First, since it is written last.
    return beside is not None and claim_count.in_database() >= max(beside, 1)


def _stamp_sqlite() -> None:
    beside, stored = claim_count.in_file(), claim_count.in_database()
    is_first_use = not beside and not stored
    if is_first_use:
        claim_count.write_to_file(0, durably=True)
    elif database.rows("SELECT 1 FROM requests LIMIT 1"):  # Else someone has started afresh.
        database.execute((f"UPDATE origin SET {_NOTICE}", ()))
        _keep_back()
    database.execute(("UPDATE origin SET stamp = ?", [max(beside or 0, stored, 1)]))


def _keep_back() -> None:
    digest_windows.correct_due_times()
    database.execute((_KEEP_BACK, ()), digest_windows.setting_aside_those_kept_back())
    upkeep.begin_era()
    log.error(
        "the database was restored from a backup; what it holds as open is kept back "
        "until you run `handbell restored`"
    )
