"""When each STOP and START of the last weeks came, by its address's digest and its message's id.

A provider may repeat one, and its word on an earlier message may come after one.
"""

from storage import last_times
from storage.engine import database

_PREFIX = "keyword:"
_STOP, _START = "stop:", "start:"
_KEPT_SECONDS = 30 * 86400
_FORGET = """
    DELETE FROM last_times WHERE name = ANY(ARRAY(
        SELECT name FROM last_times WHERE name > ? AND name < ? AND at < epoch_now() - ?
        FOR UPDATE SKIP LOCKED))
"""


def note_if_new(digest: str, stops: bool, message_id: str | None) -> bool:
    """Under the address's lock. With no id, a repeat cannot be told."""
    name = f"{_PREFIX}{digest}:{_STOP if stops else _START}{message_id or 'unnamed'}"
    if message_id and last_times.get(name) is not None:
        return False
    database.execute(last_times.setting(name))
    return True


def has_started_since(digest: str, since: float) -> bool:
    starts = last_times.starting_with(f"{_PREFIX}{digest}:{_START}")
    return any(at >= since for at in starts.values())


def forget_old() -> None:
    """At most once an hour, since it reads them all."""
    if not last_times.set_if_older("keywords_forgotten", 3600):
        return
    with database.transaction():
        database.execute((_FORGET, [_PREFIX, f"{_PREFIX}~", _KEPT_SECONDS]))
