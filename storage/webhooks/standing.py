"""How far behind a webhook is."""

from typing import NamedTuple

from storage.engine import database
from storage.feed import reading
from storage.webhooks import places

GIVEN_UP = "webhook_events_given_up"  # The counter's name.

_RETRIES = "SELECT count(*), min(position) FROM webhook_retries WHERE webhook = ?"
_CODE = "SELECT code FROM webhook_retries WHERE webhook = ? AND position = ?"
_UNSENT = "SELECT count(*) FROM feed WHERE position > ? AND type = ANY(?)"
_NO_END = 2**62


class Standing(NamedTuple):
    state: str  # `new`, until a worker has run with it; then `ok`, `retrying` or `down`.
    lag_seconds: float = 0  # The age of the oldest event that is still to be accepted.
    retrying: int = 0
    code: str | None = None
    position: int | None = None


def read(name: str, types: list[str]) -> Standing:
    place = places.read(name)
    if place is None:
        return Standing("new")
    [(retrying, first_retry)] = database.rows(_RETRIES, name)
    oldest = reading.of_types(types, place.position, _NO_END, 1)
    codes = [place.down_code] if place.down_code else []
    if retrying:
        oldest += reading.at_positions([first_retry]).values()
        codes += [code for (code,) in database.rows(_CODE, name, first_retry)]
    now = database.now()
    lag = max([0.0, *(now - event.what.at for event in oldest)])
    state = "down" if place.down_code else "retrying" if retrying else "ok"
    return Standing(state, lag, retrying, codes[0] if codes else None, place.position)


def count_after(position: int, types: list[str]) -> int:
    return int(database.rows(_UNSENT, position, types)[0][0])
