"""Jinja's sandbox, made to charge every filter, call and operator to the request's budget."""

from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from types import BuiltinMethodType, GeneratorType, MethodType
from typing import Any

from jinja2 import StrictUndefined, UndefinedError
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment, SandboxedFormatter
from markupsafe import EscapeFormatter, Markup

from notices import costs, filters, formats
from notices.budget import ITEM_SIZE, current_budget, size_of
from notices.values import NOTHING, OwnText, interpolate, json_of, refuse_quoted_numbers, text_of

METHOD = "find method"

# These only count or choose among what they were given, so they make nothing to charge for.
_CHOOSING_FILTERS = {
    *("attr", "count", "d", "default", "first", "items", "last", "length", "random"),
    *("rejectattr", "selectattr"),
}
_CHOOSING_METHODS = {"cycle"}
# On the result of `| escape`, these would take any value and spell it as Python does.
_LAX_MARKUP_METHODS = {"escape", "join", "replace"}
_NUMBERS = (int, float)
_WITHOUT_ATTRIBUTES = (dict, list, str, int, float, type(None))
IN_PLACE_OF_METHODS = {
    "items": "a | items",
    "keys": "a | list",
    "values": 'a | items | map("last")',
    "get": "a.b | default(c)",
}
# A text this short is only counted once it is put into something larger.
_SHORT = 200


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(costs.OF_OPERATORS)

    def __init__(self) -> None:
        super().__init__(undefined=StrictUndefined)
        # A variable called `namespace` or `dict` that the data lacks must not find Jinja's own.
        self.globals = {"range": self.globals["range"]}
        self.policies = self.policies | {"json.dumps_function": json_of}
        self.filters |= filters.REPLACEMENTS | formats.FILTERS
        for name in self.filters.keys() - _CHOOSING_FILTERS:
            self.filters[name] = _charged(self.filters[name], costs.OF_FILTERS.get(name))
        # Outside the charge, which must foresee the cost of the text that a filter is given.
        for name, function in self.filters.items():
            self.filters[name] = filters.reading_json(name, function)
        self.filters[METHOD] = self._method
        for name, cost in costs.OF_TESTS.items():
            self.tests[name] = _charged(self.tests[name], cost)

    def make_globals(self, d: Any) -> dict[str, Any]:
        return dict(self.globals)  # Jinja's own ChainMap is slow to copy for each run.

    def getattr(self, obj: Any, attribute: str) -> Any:
        if type(obj) is dict and attribute in obj:
            return obj[attribute]
        return self._field(obj, attribute)

    def _field(self, owner: Any, name: Any) -> Any:
        """Data has only its fields: `order.items` and `job.title` never find Python's methods."""
        if isinstance(owner, _WITHOUT_ATTRIBUTES):
            try:
                return owner[name]  # type: ignore[index]
            except (TypeError, LookupError):
                return self.undefined(obj=owner, name=name)
        found = super().getitem(owner, name)
        is_method = isinstance(found, (BuiltinMethodType, MethodType))
        return self.undefined(obj=owner, name=name) if is_method else found

    def _method(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Markup) and name in _LAX_MARKUP_METHODS:
            owner = str(owner)
        if not isinstance(owner, dict):
            return super().getattr(NOTHING if owner is None else owner, name)
        if instead := IN_PLACE_OF_METHODS.get(name):
            raise UndefinedError(f"an object has no methods; for `a.{name}()` write `{instead}`")
        return self._field(owner, name)

    # A filter such as `sort`, `select` or `map` calls one of these three for each item.

    def getitem(self, obj: Any, argument: Any) -> Any:
        current_budget.get().check_time()
        if type(obj) is dict and type(argument) is str and argument in obj:
            return obj[argument]
        return self._field(obj, argument)

    def call_test(self, *arguments: Any, **named: Any) -> Any:
        current_budget.get().check_time()
        return super().call_test(*arguments, **named)

    def call_filter(self, name: str, *arguments: Any, **named: Any) -> Any:
        if isinstance(name, str) and not name.isidentifier():
            raise SecurityError  # One of Handbell's own, which no template can name directly.
        return super().call_filter(name, *arguments, **named)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "+" and type(left) in _NUMBERS and type(right) in _NUMBERS:
            return self.binop_table[operator](left, right)
        refuse_quoted_numbers(operator, left, right)
        current_budget.get().allow(costs.OF_OPERATORS[operator](left, right))
        if operator == "%" and isinstance(left, str):
            return held(interpolate(left, right))
        result = held(self.binop_table[operator](left, right))
        repeats_own_text = operator == "*" and OwnText in (type(left), type(right))
        return OwnText(result) if repeats_own_text else result

    def call(self, context: Context, function: Any, /, *arguments: Any, **named: Any) -> Any:
        name = function.__name__ if isinstance(function, (BuiltinMethodType, MethodType)) else ""
        if cost := costs.OF_METHODS.get(name):
            arguments = tuple(map(_listed, arguments))
            own = {key: named[key] for key in named.keys() - {"_loop_vars", "_block_vars"}}
            current_budget.get().allow(cost(function.__self__, *arguments, **own))
        result = super().call(context, function, *arguments, **named)
        return result if name in _CHOOSING_METHODS else held(result)

    def wrap_str_format(self, value: Any) -> Callable[..., str] | None:
        if not isinstance(value, (BuiltinMethodType, MethodType)):
            return None
        text = value.__self__
        if value.__name__ not in ("format", "format_map") or not isinstance(text, str):
            return None
        is_markup = isinstance(text, Markup)
        formatter = _MarkupFormatter(self, escape=Markup.escape) if is_markup else _Formatter(self)

        def format(*arguments: Any, **named: Any) -> str:
            return type(text)(formatter.vformat(text, arguments, named))

        def format_map(named: Any, /) -> str:
            return type(text)(formatter.vformat(text, (), named))

        return format if value.__name__ == "format" else format_map


class _Formatter(SandboxedFormatter):
    def convert_field(self, value: Any, conversion: str | None) -> Any:
        return text_of(value) if conversion else value

    def format_field(self, value: Any, format_spec: str) -> Any:
        if not format_spec or isinstance(value, bool) or not isinstance(value, _NUMBERS):
            value = text_of(value)
        current_budget.get().hold(costs.of_format_field(value, format_spec))
        return super().format_field(value, format_spec)


class _MarkupFormatter(_Formatter, EscapeFormatter):
    pass


def held(value: Any) -> Any:
    """Charges for a value that was just made, and returns it."""
    if type(value) is str:
        current_budget.get().hold(len(value))
    elif type(value) is GeneratorType:
        return _held_one_by_one(value)
    else:
        current_budget.get().hold(size_of(value))
    return value


def _held_one_by_one(items: Iterable[Any]) -> Iterator[Any]:
    hold = current_budget.get().hold
    for item in items:
        hold(ITEM_SIZE + (len(item) if type(item) is str else size_of(item)))
        yield _held_one_by_one(item) if type(item) is GeneratorType else item


def _listed(value: Any) -> Any:
    """A cost can only be foreseen from a value whose length is known."""
    return list(value) if hasattr(value, "__next__") else value


def _charged(function: Any, cost: costs.Cost | None) -> Any:
    # Jinja passes some filters its context or environment ahead of the value.
    start = 1 if hasattr(function, "jinja_pass_arg") else 0

    fewest_that_cost = start + (2 if cost in costs.FREE_WITHOUT_ARGUMENTS else 1)

    @wraps(function)
    def charged(*arguments: Any, **named: Any) -> Any:
        if cost and (named or len(arguments) >= fewest_that_cost):
            if hasattr(arguments[start], "__next__") and cost not in costs.LAZY:
                arguments = (*arguments[:start], list(arguments[start]), *arguments[start + 1 :])
            if size := cost(*arguments[start:], **named):
                current_budget.get().allow(size)
        result = function(*arguments, **named)
        return result if type(result) is str and len(result) < _SHORT else held(result)

    return charged
