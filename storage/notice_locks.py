"""A notice's lock guards all its deliveries. Notices are always locked in id order."""

from storage.engine.statement import Prepared, Statement


def locking(ids: list[str], notices: str = "?") -> Statement:
    """`notices` is the SQL that makes notices' ids of these ids."""
    sql = f"SELECT 1 FROM notices WHERE id = ANY({notices}) ORDER BY id || '' FOR UPDATE"
    return Prepared(sql), [ids]
