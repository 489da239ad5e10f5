"""The filters that write a date, a time, a number or a price as its reader does."""

import re
from collections.abc import Callable
from contextvars import ContextVar
from copy import copy
from datetime import date, datetime
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from notices.budget import current_budget
from notices.format_inputs import MAX_DIGITS, pattern_letters, read_moment, read_number
from notices.locales import Conventions, nearest_first, zone_named
from notices.values import Unsuitable, text_of

if TYPE_CHECKING:
    from babel import Locale

current_conventions: ContextVar[Conventions] = ContextVar("current_conventions")

STYLES = ("short", "medium", "long", "full")
_TIME_LETTERS = frozenset("abBhHKkmsSA")
_ZONE_LETTERS = frozenset("zZOvVxX")
_EXACT = Context(prec=2 * MAX_DIGITS + 2, rounding=ROUND_HALF_UP)
_PLAIN_MARKS = str.maketrans(
    "\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}\N{MINUS SIGN}\u2019\u060c",
    "   -',",
    "\N{LEFT-TO-RIGHT MARK}\N{RIGHT-TO-LEFT MARK}\N{ARABIC LETTER MARK}",
)


def _date(value: Any, style: Any = "medium") -> str:
    if style not in STYLES:
        return _by_pattern(value, style)
    return _date_in_style(_local(value), style)


def _time(value: Any, style: Any = "short") -> str:
    if style not in STYLES:
        return _by_pattern(value, style)
    return _time_in_style(_local(value, needs_time=True), style)


def _datetime(value: Any, style: Any = None) -> str:
    if style is not None and style not in STYLES:
        return _by_pattern(value, style)
    moment = _local(value, needs_time=True)
    day, hour = _date_in_style(moment, style or "medium"), _time_in_style(moment, style or "short")
    both = _locale().datetime_formats[style or "medium"].replace("'", "")
    return _in_alphabet(both.format(hour, day)) or f"{day} {hour}"


def _number(value: Any, digits: Any = None) -> str:
    number = read_number(value)
    if digits is None:
        digits = min(len(f"{number:f}".partition(".")[2].rstrip("0")), MAX_DIGITS)
    elif type(digits) is not int or not 0 <= digits <= MAX_DIGITS:
        raise Unsuitable(f"the digits of a number must be a whole number from 0 to {MAX_DIGITS}")
    rounded = _rounded(number, digits)
    return (
        _in_alphabet(_with_digits(_locale().decimal_formats[None], rounded, digits))
        or f"{rounded:f}"
    )


def _money(value: Any, currency: Any = None) -> str:
    locale = _locale()
    from babel.core import get_global
    from babel.numbers import get_currency_precision, get_currency_symbol

    code = text_of(currency).strip().upper()
    if code not in get_global("all_currencies"):
        # Anything longer is no mistyped code, and could be a secret.
        name = f" {code!r}" if re.fullmatch(r"\S{1,4}", code) else ""
        raise Unsuitable(f"unknown currency{name}; give a code such as EUR or USD")
    digits = get_currency_precision(code)
    amount = _rounded(read_number(value), digits)
    text = _with_digits(locale.currency_formats["standard"], amount, digits, code)
    if with_symbol := _in_alphabet(text):
        return with_symbol
    with_code = _in_alphabet(text.replace(get_currency_symbol(code, locale), f" {code} "))
    if not with_code:
        return f"{amount:f} {code}"
    return " ".join(with_code.split()).replace(f"- {code}", f"-{code}")


FILTERS: dict[str, Callable[..., str]] = {
    "date": _date,
    "time": _time,
    "datetime": _datetime,
    "number": _number,
    "money": _money,
}


def _local(value: Any, needs_time: bool = False) -> date:
    moment = read_moment(value)
    if isinstance(moment, datetime):
        return moment.astimezone(_zone(current_conventions.get().timezone))
    if needs_time:
        raise Unsuitable("it is a date with no time of day")
    return moment


def _date_in_style(moment: date, style: str) -> str:
    return _written(moment, _locale().date_formats[style].pattern) or _numeric_date(moment)


def _time_in_style(moment: date, style: str) -> str:
    pattern = _locale().time_formats[style].pattern
    return _written(moment, pattern) or _numeric_time(moment, set(pattern))


def _by_pattern(value: Any, pattern: Any) -> str:
    letters = pattern_letters(pattern)
    of_time = letters & (_TIME_LETTERS | _ZONE_LETTERS)
    moment = _local(value, needs_time=bool(of_time))
    if text := _written(moment, pattern):
        return text
    day = _numeric_date(moment) if letters - of_time else ""
    return f"{day} {_numeric_time(moment, letters) if of_time else ''}".strip()


def _numeric_date(moment: date) -> str:
    pattern = re.sub("y+", "y", _locale().date_formats["short"].pattern)
    return _written(moment, pattern) or f"{moment:%Y-%m-%d}"


def _numeric_time(moment: date, letters: set[str]) -> str:
    seconds = ":%S" if "s" in letters else ""
    zone = " UTC%z" if letters & _ZONE_LETTERS else ""
    return moment.strftime(f"%H:%M{seconds}{zone}")


def _written(moment: date, pattern: str) -> str | None:
    locale = _locale()
    from babel.dates import parse_pattern

    try:
        text = parse_pattern(pattern).apply(moment, locale)
    except ValueError:  # Some locales have no word for `B`, as in "at night", but all have "PM".
        text = parse_pattern(pattern.replace("B", "a")).apply(moment, locale)
    return _in_alphabet(text)


def _rounded(number: Decimal, digits: int) -> Decimal:
    rounded = number.quantize(Decimal(f"1e-{digits}"), context=_EXACT)
    return rounded or rounded.copy_abs()  # Nobody owes minus nothing.


def _with_digits(pattern: Any, number: Decimal, digits: int, currency: str | None = None) -> str:
    pattern = copy(pattern)
    pattern.frac_prec = (digits, digits)
    with localcontext(_EXACT):
        return str(pattern.apply(number, _locale(), currency=currency, currency_digits=False))


def _in_alphabet(text: str) -> str | None:
    """None if the reader's alphabet cannot write it."""
    alphabet = current_conventions.get().alphabet
    if alphabet is None:
        return text
    text = text.translate(_PLAIN_MARKS)
    return text if alphabet.issuperset(text) else None


def _locale() -> "Locale":
    current_budget.get().check_time()
    return _nearest_locale(current_conventions.get().locale)


@lru_cache(maxsize=4096)
def _nearest_locale(name: str) -> "Locale":
    with current_budget.get().not_counting():
        # Slow to import, and most templates format nothing.
        from babel import Locale, dates, localedata, numbers  # noqa: F401

        known = (one.replace("-", "_") for one in nearest_first(name))
        locale = Locale.parse(next(filter(localedata.exists, known)))
        numbers.format_currency(0, "USD", locale=locale)  # Loads the locale's and the shared data.
        return locale


@cache
def _zone(name: str) -> ZoneInfo:
    with current_budget.get().not_counting():
        return zone_named(name)
