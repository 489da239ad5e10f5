"""How a template's values read as text: as JSON's, never as Python's.

Values stay Python's own, so that a large request needs no conversion. Every step that makes text
of one comes here instead of calling `str`.
"""

import json
import math
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from jinja2 import Undefined, UndefinedError

from notices.budget import current_budget, size_of
from notices.documents import WrittenNumber
from notices.printout import FENCE

# Colours and cursor moves, a link's or a title's wrapping, and the reset that `tput` adds.
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]?|\][^\x07\x1b]*(?:\x07|\x1b\\)|\(B)")
_COLLECTIONS = (list, tuple, range, dict, Iterator)
_MOST_ZEROS = 20
_LARGEST_WITH_NOISE = 1e13
_DIGITS_IN_TEXT = re.compile(r"-?\d{1,30}(\.\d{1,30})?", re.ASCII)


NUMBER_IN_TEXT = "it is text, not a number; give it without quotes, or add `| float`"


class Unsuitable(Exception):
    """Says what is wrong with a value, without its content, which may be a secret."""


class _Nothing(str):
    __slots__ = ()


# What a filter makes of null: an empty text, which `default` still replaces.
NOTHING = _Nothing()


class OwnText(str):
    """One that the template itself spells, and so is no number that came in quotes."""

    __slots__ = ()


def refuse_quoted_numbers(operator: str, left: Any, right: Any) -> None:
    """Python would make "202020" of `"20" * 3`, and "105" of `"10" + "5"`."""
    quoted = [type(one) is str and _DIGITS_IN_TEXT.fullmatch(one) for one in (left, right)]
    if (operator == "+" and all(quoted)) or (operator == "*" and any(quoted)):
        raise Unsuitable(f"{NUMBER_IN_TEXT}, or join texts with ~")


def is_null(value: Any) -> bool:
    # The last is what `a if b` gives when it has no `else`.
    return value is None or value is NOTHING or type(value) is Undefined


def text_of(value: Any) -> str:
    if isinstance(value, str):
        return _TERMINAL_CODE.sub("", value) if "\x1b" in value else value
    if isinstance(value, (int, float)):
        return _spelt(value)
    if is_null(value):
        return ""
    value = _collection(value)
    budget = current_budget.get()
    budget.allow(size_of(value))
    if isinstance(value, dict) or any(map(_is_collection_type, set(map(type, value)))):
        text = json_of(value, _quoted)
    else:
        text = ", ".join(texts_of(value))
    budget.hold(len(text))
    return text


def texts_of(items: Any) -> Iterator[str]:
    """Of all but the nulls, which would leave a separator with nothing after it."""
    check_time = current_budget.get().check_time
    for item in items:
        if type(item) is int or (type(item) is str and "\x1b" not in item):
            yield str(item)
        elif not is_null(item):
            check_time()
            yield text_of(item)


def json_of(
    value: Any,
    quote: Callable[[str], str] = json.dumps,
    indent: int | str | None = None,
    sort_keys: bool = False,
) -> str:
    """As `json.dumps`, which has no way to keep a number's spelling."""
    step = " " * indent if isinstance(indent, int) else indent or ""
    first_margin = "" if indent is None else "\n"
    check_time = current_budget.get().check_time

    def write(value: Any, margin: str) -> str:
        if type(value) is int:
            return str(value)
        check_time()
        if is_null(value):
            return "null"
        if isinstance(value, str):
            return quote(value.replace(FENCE, ""))
        if isinstance(value, (int, float)):
            return _spelt(value)
        value, inner = _collection(value), margin + step
        if isinstance(value, dict):
            keys = sorted(value) if sort_keys else value
            items = [f"{write(text_of(key), '')}: {write(value[key], inner)}" for key in keys]
            opening, closing = "{", "}"
        else:
            items = [write(item, inner) for item in value]
            opening, closing = "[", "]"
        if not items:
            return opening + closing
        return opening + inner + f",{inner or ' '}".join(items) + margin + closing

    return write(value, first_margin)


def indented_json_of(value: Any) -> str:
    return json_of(value, _quoted, indent=2)


def interpolate(pattern: str, given: Any) -> str:
    """`pattern % given`."""
    return pattern % (tuple(map(_field, given)) if isinstance(given, tuple) else _field(given))


class _Field:
    """A value as `%s`, `%r`, `%d` and `%f` ask for it."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def __repr__(self) -> str:
        return text_of(self._value)

    def __int__(self) -> int:
        return int(self._value)

    def __float__(self) -> float:
        return float(self._value)


class _Fields(_Field):
    def __getitem__(self, name: str) -> Any:
        return _field(self._value[name])


def _field(value: Any) -> Any:
    if type(value) is int:
        return value
    return _Fields(value) if isinstance(value, dict) else _Field(value)


def _quoted(text: str) -> str:
    return json.dumps(text_of(text), ensure_ascii=False)


def _spelt(number: float) -> str:
    if isinstance(number, bool):
        return "true" if number else "false"
    if isinstance(number, WrittenNumber):
        return number.written
    if isinstance(number, float) and not math.isfinite(number):
        raise Unsuitable("the result is not a finite number")
    if isinstance(number, float) and abs(number) < _LARGEST_WITH_NOISE:
        number = float(f"{number:.15g}")  # Further digits are the noise of binary arithmetic.
    text = repr(number)
    if "e" in text and abs((exact := Decimal(text)).adjusted()) <= _MOST_ZEROS:
        return f"{exact:f}"
    return text


def _is_collection_type(kind: type) -> bool:
    return issubclass(kind, _COLLECTIONS)


def _collection(value: Any) -> Any:
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    if callable(value):  # A macro, `loop` or `range`, where the data has none of that name.
        raise UndefinedError(f"{getattr(value, '__name__', 'a value')!r} is undefined")
    if not isinstance(value, _COLLECTIONS):
        raise Unsuitable("the result is not text, a number, a list or an object")
    return list(value) if isinstance(value, Iterator) else value
