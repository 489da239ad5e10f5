"""Foresees the size of each template step that can make or do far more than it was given.

Each function takes the arguments of the filter, method or operator that it stands for. Slow work
is expressed as a size too: the limit on one value stands for about half a second.
"""

import codecs
import math
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from notices.budget import ITEM_SIZE, MAX_VALUE_SIZE, size_of, size_of_number

Cost = Callable[..., float]

_SMALL_STEPS_IN_A_UNIT = 100
_COPIED_CHARACTERS_IN_A_UNIT = 2000
_LONGEST_FLOAT = 320
_PLACEHOLDER = re.compile(r"%(?:\(([^()]*)([()]))?[-#0 +]*(\*|\d*)(?:\.(\*|\d*))?.?", re.DOTALL)
_WIDE_OR_NAMED = re.compile(r"\d{4}|[*(]")
_LONG_RUN = re.compile(r"(?<!\S)\S{100,}|(?<!\s)\s{100,}", re.ASCII)
_LINE_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"


def _count(items: Any) -> int:
    return len(items) if hasattr(items, "__len__") else 0


def _width(given: Any) -> int:
    """Some arguments are either a number of spaces or the text to use."""
    return abs(given) if isinstance(given, int) else size_of(given)


def _lines(text: Any) -> int:
    length = size_of(text)
    if length < 1000 or not isinstance(text, str):
        return 1 + length  # Near enough, and quicker.
    return 1 + sum(map(text.count, _LINE_BREAKS))


def _long_runs_squared(text: Any) -> int:
    return sum(len(run[0]) ** 2 for run in _LONG_RUN.finditer(str(text)))


def _levels(value: Any) -> Iterator[list[Any]]:
    """The lists and objects at each depth."""
    level = [value]
    while level := [one for one in level if isinstance(one, (dict, list, tuple))]:
        yield level
        level = [child for one in level for child in (one.values() if type(one) is dict else one)]


def _item_by_item(value: Any = (), *_: Any, **__: Any) -> float:
    return ITEM_SIZE * _count(value)


def _letter_by_letter(value: Any, *_: Any, **__: Any) -> float:
    return 4 * len(value) if isinstance(value, str) else 0


def _word_by_word(value: Any = "", *_: Any, **__: Any) -> float:
    return 4 * size_of(value)


def _padded(value: Any, width: Any = 0, *_: Any) -> float:
    return _width(width)


def _joined(value: Any, d: Any = "", attribute: Any = None) -> float:
    return _count(value) * max(size_of(d), ITEM_SIZE)


def _replaced(s: Any, old: Any, new: Any, count: Any = None) -> float:
    if not isinstance(s, bytes):
        s, old, new = str(s), str(old), str(new)
    times: int = s.count(old)
    if isinstance(count, int) and count >= 0:
        times = min(times, count)
    return len(s) + times * (size_of(new) - size_of(old))


def _indented(s: Any, width: Any = 4, first: Any = False, blank: Any = False) -> float:
    return _lines(s) * max(_width(width), ITEM_SIZE)


def _wrapped(
    s: Any,
    width: int = 79,
    break_long_words: Any = True,
    wrapstring: Any = None,
    break_on_hyphens: Any = True,
) -> float:
    if not s:
        return 0
    width = max(width, 1)
    lines = _lines(s) + 2 * size_of(s) / width
    # What is left of a long word is copied for each line that it fills.
    copied = _long_runs_squared(s) / width / _COPIED_CHARACTERS_IN_A_UNIT
    return _word_by_word(s) + lines * (16 + size_of(wrapstring)) + copied


def _linked(value: Any, *options: Any, **named: Any) -> float:
    each_character = 16 + size_of([*options, *named.values()]) / 4
    return size_of(value) * each_character + _long_runs_squared(value)


def _as_json(value: Any, indent: Any = None) -> float:
    if indent is None:
        return size_of(value)
    each_level = max(_width(indent), 2)
    return sum(
        sum(map(len, level)) * (ITEM_SIZE + depth * each_level)
        for depth, level in enumerate(_levels(value), start=1)
    )


def _batched(value: Any, linecount: Any, fill_with: Any = None) -> float:
    return max(_item_by_item(value), 0 if fill_with is None else ITEM_SIZE * _width(linecount))


def _sorted(value: Any, reverse: Any = 0, case_sensitive: Any = 0, attribute: Any = None) -> float:
    keys = 1 + attribute.count(",") if isinstance(attribute, str) else 1
    return max(2 * _item_by_item(value), keys * size_of(value) / 2)


def _grouped(value: Any, attribute: Any, default: Any = None, case_sensitive: Any = 0) -> float:
    return _count(value) * (2 * ITEM_SIZE + size_of(default))


def _summed(iterable: Any, attribute: Any = None, start: Any = 0) -> float:
    """Adding up lists copies the sum so far for each one."""
    if not isinstance(start, (list, tuple)):
        return 0
    return _count(iterable) * (size_of(iterable) + size_of(start)) / _SMALL_STEPS_IN_A_UNIT


def _rounded(value: Any, precision: Any = 0, method: Any = None) -> float:
    return size_of_number(4 * _width(precision))


def _searched(value: Any, chars: Any = None, *_: Any, sep: Any = None, **__: Any) -> float:
    """Stripping, and searching from the right, may compare each character with each."""
    return size_of(value) * (size_of(chars) + size_of(sep)) / _SMALL_STEPS_IN_A_UNIT


def _split_from_the_right(*arguments: Any, **named: Any) -> float:
    return max(_word_by_word(*arguments), _searched(*arguments, **named))


def _tabs_expanded(text: Any, tabsize: Any = 8) -> float:
    tabs: int = text.count("\t" if isinstance(text, str) else b"\t")
    return tabs * _width(tabsize)


def _translated(text: Any, table: Any, *_: Any, **__: Any) -> float:
    if not text:
        return 0
    replacements = table.values() if isinstance(table, dict) else table or ()
    return len(text) * max(map(size_of, replacements), default=1)


def _recoded(text: Any, encoding: Any = "utf-8", errors: Any = "strict") -> float:
    if codecs.lookup(encoding).name in ("idna", "punycode"):
        return len(text) ** 2
    return len(text) * (100 if errors == "namereplace" else 4)


def _multiplied(left: Any, right: Any) -> float:
    for sequence, times in ((left, right), (right, left)):
        if isinstance(times, int) and isinstance(sequence, (str, bytes, list, tuple)):
            return size_of(sequence) * times
    return 0


def _raised(base: Any, exponent: Any) -> float:
    if isinstance(base, int) and isinstance(exponent, int):
        return size_of_number(base.bit_length() * max(exponent, 0))
    return 0


def _is_modest_format(text: str | bytes) -> bool:
    return isinstance(text, str) and len(text) < 100 and not _WIDE_OR_NAMED.search(text)


def _interpolated(value: Any, num: Any = 2) -> float:
    """`%` formats a text, also where the template meant a remainder."""
    if not isinstance(value, (str, bytes)) or _is_modest_format(value):
        return 0
    given = num if isinstance(num, tuple) else (num,)
    size = 0
    for found in _PLACEHOLDER.finditer(str(value)):
        key, after_key, *widths = found.groups("")
        if after_key == "(" or size > MAX_VALUE_SIZE:
            return math.inf
        size += _LONGEST_FLOAT
        if after_key and isinstance(num, Mapping):
            size += size_of(num.get(key, num))
        for width in widths:
            if width == "*":
                size += max((abs(one) for one in given if isinstance(one, int)), default=0)
            elif width:
                size += int(width)
    return size


def _formatted(value: Any, /, *arguments: Any, **named: Any) -> float:
    return _interpolated(str(value), named or arguments)


def of_format_field(value: Any, specification: str) -> int:
    """One `{}` of a text's `format` method."""
    return size_of(value) + sum(map(int, re.findall(r"\d+", specification)))


OF_FILTERS: dict[str, Cost] = {
    **dict.fromkeys(("list", "slice", "unique"), _item_by_item),
    **dict.fromkeys(("striptags", "title", "urlencode", "wordcount"), _word_by_word),
    **dict.fromkeys(("max", "min", "reject", "select"), _letter_by_letter),
    "batch": _batched,
    "center": _padded,
    "format": _formatted,
    "groupby": _grouped,
    "indent": _indented,
    "join": _joined,
    "pprint": lambda value: size_of(value) + _as_json(value, 2),
    "replace": _replaced,
    "round": _rounded,
    "sort": _sorted,
    "sum": _summed,
    "tojson": _as_json,
    "trim": _searched,
    "urlize": _linked,
    "wordwrap": _wrapped,
}
# With no arguments, these do no more than read their value.
FREE_WITHOUT_ARGUMENTS = (_padded, _rounded, _searched, _summed)
# These need no length, so a filter's lazy input stays lazy.
LAZY = (_letter_by_letter,)
OF_TESTS: dict[str, Cost] = dict.fromkeys(("divisibleby", "even", "odd"), _interpolated)
OF_OPERATORS: dict[str, Cost] = {
    "+": lambda left, right: 0,  # At most twice the limit, so it is enough to count the result.
    "*": _multiplied,
    "**": _raised,
    "%": _interpolated,
}
# The first argument is the method's owner.
OF_METHODS: dict[str, Cost] = {
    **dict.fromkeys(("center", "ljust", "rjust", "zfill"), _padded),
    **dict.fromkeys(("lstrip", "rstrip", "strip", "rfind", "rindex", "rpartition"), _searched),
    **dict.fromkeys(("split", "splitlines", "striptags", "unescape"), _word_by_word),
    **dict.fromkeys(("decode", "encode"), _recoded),
    "expandtabs": _tabs_expanded,
    "join": lambda separator, items: _joined(items, separator),
    "replace": _replaced,
    "rsplit": _split_from_the_right,
    "to_bytes": lambda number, length=1, *_, **__: _width(length),
    "translate": _translated,
}
