"""A month's usage, as HTTP and `handbell usage` show it."""

import re

from handbell import answers
from notices.errors import Refusal
from storage import usage
from storage.engine import database

_MONTH = re.compile(r"[0-9]{4}-(0[1-9]|1[0-2])")


def month_meant(given: str | None) -> str:
    """Without one, the month that it now is in UTC."""
    if given is None:
        return usage.month_of(database.now())
    if not _MONTH.fullmatch(given):
        raise Refusal.at("month", "must be a year and a month, such as 2027-01")
    return given


def by_channel(month: str, tenant: str) -> dict[str, answers.Used]:
    totals: dict[str, answers.Used] = {}
    for used in usage.read(month, tenant):
        totals[used.channel] = {"messages": used.messages}
        if used.segments:
            totals[used.channel]["segments"] = used.segments
    return totals


def rows(month: str, tenant: str | None) -> list[answers.UsedByTenant]:
    """For billing. For None, every tenant's."""
    return [
        {"month": month, "tenant": whose, "channel": channel, "messages": n, "segments": segments}
        for whose, channel, n, segments in usage.read(month, tenant)
    ]
