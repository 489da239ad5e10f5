"""Stored values, as the pages word them."""

from datetime import UTC, datetime

from handbell.explaining.notices import apparent_status
from handbell.plurals import counted
from notices.delivery import ANOTHER_TRY, DIGEST, NEXT_DAY, QUIET_HOURS, READING
from notices.late_word import contradiction, first_reason
from notices.times import timestamp

# What the page after an action says. Its address carries only the key.
DONE = {
    "retried": "The retry is queued as a new delivery.",
    "resolved": "The delivery is resolved.",
    "withdrawn": "The request is withdrawn. What was still queued is cancelled; "
    "what had already left is not called back.",
    "batch_withdrawn": "The batch is withdrawn. Nothing more of it is sent; "
    "what had already left is not called back.",
    "paused": "Sending is paused. The inbox is never paused.",
    "resumed": "The pause is lifted.",
    "still_paused": "No such pause is left, but a wider one still applies.",
}
WAITS = {
    QUIET_HOURS: "the end of quiet hours",
    DIGEST: "its digest",
    READING: "the notice to be read",
    NEXT_DAY: "the next day's limit",
    ANOTHER_TRY: "a worker to try again",
}

_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


def clock(moment: float, pattern: str = "%Y-%m-%d %H:%M:%S") -> str:
    return datetime.fromtimestamp(moment, UTC).strftime(pattern)


def duration(seconds: float) -> str:
    unit, size = next((unit for unit in _UNITS if seconds >= 2 * unit[1]), ("second", 1))
    return counted(int(seconds // size), unit)


FILTERS = {
    "apparent_status": apparent_status,
    "clock": clock,
    "contradiction": contradiction,
    "counted": counted,
    "duration": duration,
    "first_reason": first_reason,
    "number": "{:,}".format,
    "timestamp": timestamp,
}
