"""Pauses that have been lifted. They are kept so that a timeline can say why a delivery waited."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from notices.flow import Pause
from storage.engine import database
from storage.models import PastPauses
from storage.queue import pauses

_SINCE = """
    SELECT tenant, channel, operator, since, lifted_at, lifted_by FROM past_pauses
    WHERE lifted_at > ? AND tenant IN ('', ?) ORDER BY since
"""


class PastPause(NamedTuple):
    pause: Pause
    lifted_at: float
    lifted_by: str | None


@contextmanager
def keeping_those_lifted(operator: str | None) -> Iterator[None]:
    with database.transaction():
        before = pauses.current()
        yield
        remaining = {(one.tenant, one.channel) for one in pauses.current()}
        for pause in before:
            if (pause.tenant, pause.channel) not in remaining:
                row = {**pause._asdict(), "lifted_at": database.now(), "lifted_by": operator}
                PastPauses.insert(row).on_conflict_ignore().execute()


def lifted_since(moment: float, tenant: str) -> list[PastPause]:
    return [PastPause(Pause(*row[:4]), *row[4:]) for row in database.rows(_SINCE, moment, tenant)]


def forget_before(moment: float) -> None:
    with database.transaction():
        PastPauses.delete().where(PastPauses.lifted_at < moment).execute()
