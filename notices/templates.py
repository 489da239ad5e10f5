"""Runs a type's templates in a sandbox, and remembers which words came from data."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, Undefined, UndefinedError, nodes
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from notices.documents import is_storable
from notices.errors import Refusal

# Requests cannot hold NUL, so it can fence off every value that a template prints.
_FENCE = "\0"
# Several times what any channel can carry. The rest would be cut off anyway.
_MAX_CHARACTERS = 40_000
_REFUSED_TAGS: dict[type[nodes.Node], str] = {
    # These two write their result without printing it, so data could lose its fence.
    nodes.FilterBlock: "filter",
    nodes.CallBlock: "call",
    # There are no files to load.
    nodes.Extends: "extends",
    nodes.Include: "include",
    nodes.Import: "import",
    nodes.FromImport: "from",
}


class Span(NamedTuple):
    text: str
    is_data: bool


class Rendered(NamedTuple):
    spans: list[Span]
    is_cut: bool = False

    @property
    def plain(self) -> str:
        return "".join(span.text for span in self.spans).strip()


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
    if callable(value) and not isinstance(value, Undefined):
        # `job.title` found no field, and fell back on Python's method of that name.
        raise UndefinedError(f"{getattr(value, '__name__', 'a value')!r} is undefined")
    text = "" if value is None else str(value)
    return _FENCE + text.replace(_FENCE, "") + _FENCE


_sandbox = _Sandbox(undefined=StrictUndefined, finalize=_fenced)
# A variable called `namespace` or `dict` that the data lacks must not find Jinja's own.
_sandbox.globals = {"range": _sandbox.globals["range"]}


@cache
def compile_template(source: str) -> Template:
    if not is_storable(source):
        raise ValueError("holds a NUL character")
    try:
        tree = _sandbox.parse(source)
        for node in tree.find_all(tuple(_REFUSED_TAGS)):
            tag = _REFUSED_TAGS[type(node)]
            raise TemplateSyntaxError(f"{{% {tag} %}} is not available", node.lineno)
        return _sandbox.from_string(tree)
    except TemplateSyntaxError as error:
        raise ValueError(f"line {error.lineno} of the template: {error.message}") from None


def run_template(source: str, data: Mapping[str, Any]) -> Rendered:
    kept: list[str] = []
    room = _MAX_CHARACTERS
    try:
        for text in compile_template(source).generate(data):
            if room > 0:
                kept.append(text[:room])
            room -= len(text)
    except UndefinedError as error:
        missing = re.sub(r"'\w+ object' has no attribute", "no field", str(error.message))[:200]
        raise Refusal(f"data: lacks what the template needs: {missing}") from None
    except SecurityError:
        raise Refusal("type: its template does something that the sandbox forbids") from None
    except Exception as error:  # A filter or an operator met a value of the wrong sort.
        raise Refusal(f"data: does not suit the template ({type(error).__name__})") from None
    parts = "".join(kept).split(_FENCE)
    spans = [Span(text, index % 2 == 1) for index, text in enumerate(parts) if text]
    return Rendered(spans, is_cut=room < 0)
