"""Jinja's filters, made to read their values as JSON.

A filter is given its value as text unless it is listed here as taking something else.
"""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

from jinja2 import Undefined, filters, pass_eval_context
from jinja2.nodes import EvalContext

from notices.values import NOTHING, indented_json_of, interpolate, is_null, text_of, texts_of

Filter = Callable[..., Any]

_TAKE_ANYTHING = {"d", "default", "float", "int", "pprint", "tojson"}
# Each with what null stands for.
_TAKE_EMPTY: dict[str, Any] = {
    **dict.fromkeys(("batch", "count", "groupby", "length", "list", "map", "slice", "sort"), ()),
    **dict.fromkeys(("reject", "rejectattr", "select", "selectattr", "sum", "unique"), ()),
    "dictsort": {},
    "items": {},
    "wordcount": "",
}
_TAKE_NO_TEXT = {
    *("abs", "attr", "filesizeformat", "first", "join", "last", "max", "min", "random"),
    *("reverse", "round", "urlencode", "xmlattr", "date", "datetime", "money", "number", "time"),
    *(_TAKE_EMPTY.keys() - {"wordcount"}),
}
# Their arguments that are text too, by position after the value and by name.
_TEXT_ARGUMENTS = {"join": {0: "d"}, "replace": {0: "old", 1: "new"}, "urlize": {2: "target"}}


def reading_json(name: str, function: Filter) -> Filter:
    if name in _TAKE_ANYTHING:
        return function
    # Jinja passes some filters its context or environment ahead of the value.
    start = 1 if hasattr(function, "jinja_pass_arg") else 0
    takes_text = name not in _TAKE_NO_TEXT
    text_arguments = _TEXT_ARGUMENTS.get(name, {}).items()

    @wraps(function)
    def read(*given: Any, **named: Any) -> Any:
        arguments = list(given)
        if is_null(value := given[start]):
            if name not in _TAKE_EMPTY:
                return NOTHING
            arguments[start] = _TAKE_EMPTY[name]
        elif takes_text:
            arguments[start] = text_of(value)
        for position, keyword in text_arguments:
            if keyword in named:
                named[keyword] = text_of(named[keyword])
            elif (index := start + 1 + position) < len(given):
                arguments[index] = text_of(given[index])
        return function(*arguments, **named)

    return read


def _default(value: Any, default_value: Any = "", boolean: bool = False) -> Any:
    is_absent = isinstance(value, Undefined) or is_null(value)
    return default_value if is_absent or (boolean and not value) else value


def _format(value: str, /, *arguments: Any, **named: Any) -> str:
    if arguments and named:
        raise TypeError("format takes its values in order or by name, not both")
    return interpolate(value, named or arguments)


@pass_eval_context
def _join(context: EvalContext, value: Any, d: str = "", attribute: Any = None) -> str:
    if attribute is not None:
        value = map(filters.make_attrgetter(context.environment, attribute), value)
    return filters.sync_do_join(context, texts_of(value), d)


def _urlencode(value: Any) -> str:
    if not isinstance(value, (dict, list, tuple, Iterator)):
        return filters.do_urlencode(text_of(value))
    pairs = value.items() if isinstance(value, dict) else value
    return filters.do_urlencode((text_of(key), text_of(item)) for key, item in pairs)


@pass_eval_context
def _xmlattr(context: EvalContext, d: Any, autospace: bool = True) -> str:
    given = {key: item for key, item in d.items() if _default(item, None) is not None}
    return filters.do_xmlattr(context, {key: text_of(given[key]) for key in given}, autospace)


# Jinja's own would keep null, or spell the values inside a list or an object as Python does.
REPLACEMENTS: dict[str, Filter] = {
    "d": _default,
    "default": _default,
    "format": _format,
    "join": _join,
    "pprint": indented_json_of,
    "urlencode": _urlencode,
    "xmlattr": _xmlattr,
}
