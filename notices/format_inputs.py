"""Reads the dates, numbers and patterns that templates format. What could be misread is refused."""

import re
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any

from notices.documents import WrittenNumber
from notices.printout import FENCE
from notices.values import Unsuitable, text_of

MAX_DIGITS = 30  # On each side of the decimal point.
MAX_PATTERN = 100

_LONGEST_INPUT = 100
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,4})?", re.ASCII)
_ISO = re.compile(r"(?:\d{4}-\d\d-\d\d|\d{8})([T ].+)?", re.ASCII)
_EPOCH = re.compile(r"\d{9,}(\.\d+)?", re.ASCII)
_QUOTED = re.compile("'[^']*'")
_PATTERN_LETTERS = frozenset("GyYuQqMLwWdDFEecabBhHKkmsSAzZOvVxX")
_NOT_A_DATE = "it is not a date such as 2027-01-04 or 2027-01-04T09:00:00Z, or seconds since 1970"


def read_number(value: Any) -> Decimal:
    if isinstance(value, float) and not isinstance(value, WrittenNumber):
        value = f"{value:.15g}"  # Further digits are the noise of binary arithmetic.
    text = _plain(value)
    if len(text) > _LONGEST_INPUT or not _NUMBER.fullmatch(text):
        raise Unsuitable(f"it is not a number such as 1234.50, of at most {MAX_DIGITS} digits")
    number = Decimal(text)
    if number.adjusted() >= MAX_DIGITS:
        raise Unsuitable(f"the number is past the limit of {MAX_DIGITS} digits")
    return number


def read_moment(value: Any) -> date:
    """A date alone, or a datetime that has an offset."""
    text = _plain(value).upper()
    if type(value) is not bool and (isinstance(value, (int, float)) or _EPOCH.fullmatch(text)):
        return _since_1970(read_number(value))
    found = _ISO.fullmatch(text)
    if not found or len(text) > _LONGEST_INPUT:
        raise Unsuitable(_NOT_A_DATE)
    try:
        if not found[1]:
            return date.fromisoformat(text)
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise Unsuitable(_NOT_A_DATE) from None
    if moment.utcoffset() is None:
        raise Unsuitable("the time has no offset; add Z for UTC, or one such as +01:00")
    if not 1 < moment.year < 9999:  # In another zone, it could leave the calendar.
        raise Unsuitable("the year must lie between 2 and 9998")
    return moment


def pattern_letters(pattern: Any) -> set[str]:
    """The fields of a CLDR pattern."""
    if not isinstance(pattern, str) or not 0 < len(pattern) <= MAX_PATTERN:
        raise Unsuitable(f"a style or a pattern must be text of 1 to {MAX_PATTERN} characters")
    letters = set(re.findall("[A-Za-z%]", _QUOTED.sub("", pattern)))
    if not letters <= _PATTERN_LETTERS:
        raise Unsuitable("give the style short, medium, long or full, or a pattern such as d MMM y")
    if ("Y" in letters and "w" not in letters) or {"D", "M"} <= letters:
        raise Unsuitable("in a pattern, the year is y and the day is d, as in yyyy-MM-dd")
    if "m" in letters and letters.isdisjoint("hHkKM") and not letters.isdisjoint("dy"):
        raise Unsuitable("in a pattern, the month is M and the minute is m, as in dd/MM/yyyy")
    return letters


def _since_1970(seconds: Decimal) -> datetime:
    if 19_000_000 < seconds < 22_000_000:
        raise Unsuitable("the number may be a date or seconds since 1970; write it as 2027-01-04")
    if not -(10**10) < seconds < 10**11:
        raise Unsuitable("the number is too large for seconds since 1970; is it milliseconds?")
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=float(seconds))


def _plain(value: Any) -> str:
    text = text_of(value)
    return text.replace(FENCE, "").strip() if isinstance(value, (str, int, float)) else ""
