"""Runs a type's templates in a sandbox, and remembers which words came from data."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, UndefinedError
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from notices.documents import is_storable
from notices.errors import Refusal

# Requests cannot hold NUL, so it can fence off every value that a template prints.
_FENCE = "\0"
# Several times what any channel can carry. The rest would be cut off anyway.
_MAX_CHARACTERS = 40_000


class Span(NamedTuple):
    text: str
    is_data: bool


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})

    def getattr(self, obj: Any, attribute: str) -> Any:
        # `order.items` means the JSON field, not the dictionary's method.
        return self.getitem(obj, attribute)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "**" and abs(right) > 100:
            raise OverflowError
        for sequence, times in ((left, right), (right, left)):
            if isinstance(sequence, str | list) and len(sequence) * times > _MAX_CHARACTERS:
                raise OverflowError
        return super().call_binop(context, operator, left, right)


def _fenced(value: Any) -> str:
    text = "" if value is None else str(value)
    return _FENCE + text.replace(_FENCE, "") + _FENCE


_sandbox = _Sandbox(undefined=StrictUndefined, finalize=_fenced)


@cache
def compile_template(source: str) -> Template:
    if not is_storable(source):
        raise ValueError("holds a NUL character")
    try:
        return _sandbox.from_string(source)
    except TemplateSyntaxError as error:
        raise ValueError(f"line {error.lineno} of the template: {error.message}") from None


def render_spans(source: str, data: Mapping[str, Any]) -> list[Span]:
    kept: list[str] = []
    room = _MAX_CHARACTERS
    try:
        for text in compile_template(source).generate(data):
            if room > 0:
                kept.append(text[:room])
                room -= len(text)
    except UndefinedError as error:
        missing = str(error.message)[:200]
        raise Refusal(f"data: lacks what the template needs: {missing}") from None
    except SecurityError:
        raise Refusal("type: its template does something that the sandbox forbids") from None
    except Exception as error:  # A filter or an operator met a value of the wrong sort.
        raise Refusal(f"data: does not suit the template ({type(error).__name__})") from None
    parts = "".join(kept).split(_FENCE)
    return [Span(text, index % 2 == 1) for index, text in enumerate(parts) if text]
