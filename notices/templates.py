"""Runs a type's templates in a sandbox, and remembers which words came from data."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import Template, TemplateSyntaxError, Undefined, UndefinedError, nodes
from jinja2.exceptions import SecurityError

from notices import checkpoints
from notices.budget import ITEM_SIZE, MAX_PRINTED, Budget, current_budget
from notices.documents import is_storable
from notices.errors import Refusal
from notices.locales import Conventions
from notices.printout import FENCE, MAY_FORMAT, Rendered, collect
from notices.sandbox import Sandbox

__all__ = ["Rendered", "compile_template", "run_template"]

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


def _text_of(value: Any) -> str:
    if callable(value) and not isinstance(value, Undefined):
        # `job.title` found no field, and fell back on Python's method of that name.
        raise UndefinedError(f"{getattr(value, '__name__', 'a value')!r} is undefined")
    return "" if value is None else str(value)


class _Formatting(str):
    """A value whose marks may format it, if it is printed just as it is."""


def _markup(value: Any) -> _Formatting:
    return _Formatting(_text_of(value))


def _printed(value: Any) -> str:
    if type(value) is _Formatting:
        return _printed(MAY_FORMAT + value)
    if type(value) is int:
        return f"{FENCE}{value}{FENCE}"
    if current_budget.get().room_to_print < 0 and isinstance(value, (str, list, dict)):
        return ""  # Past the cut, the template runs on only to find what the data lacks.
    text = value if type(value) is str else _text_of(value)
    return f"{FENCE}{text.replace(FENCE, '')}{FENCE}"


def _captured(value: Any) -> str:
    text = value if type(value) is str else _text_of(value)
    current_budget.get().hold(ITEM_SIZE + len(text))
    return f"{FENCE}{text.replace(FENCE, '')}{FENCE}"


_sandbox = Sandbox()
_sandbox.filters |= checkpoints.FILTERS
_sandbox.filters["markup"] = _markup
_sandbox.filters |= {checkpoints.PRINT: _printed, checkpoints.CAPTURE: _captured}

# In HTML, data is escaped afterwards, once, as suits the place where it was printed.
_html_sandbox = Sandbox()
_html_sandbox.filters = _sandbox.filters | dict.fromkeys(
    ("e", "escape", "forceescape", "safe"), _sandbox.filters["string"]
)
# These write markup, which would be shown as text.
del _html_sandbox.filters["urlize"], _html_sandbox.filters["xmlattr"]


def _adapt_to_html(tree: nodes.Template) -> None:
    """Turns Jinja's own escaping off, and lets a macro's markup stay the template's own."""
    for autoescape in tree.find_all(nodes.ScopedEvalContextModifier):
        autoescape.options = []
    variables = {name.name for name in tree.find_all(nodes.Name) if name.ctx != "load"}
    macros = {macro.name for macro in tree.find_all(nodes.Macro)} - variables
    for output in tree.find_all(nodes.Output):
        for index, printed in enumerate(output.nodes):
            match printed:
                case nodes.Filter(node=nodes.Call(node=nodes.Name(name=name)) as call):
                    if name in macros:  # It has fenced off the values that it printed.
                        output.nodes[index] = call


@cache
def compile_template(source: str, *, is_html: bool = False) -> Template:
    if not is_storable(source):
        raise ValueError("holds a NUL character")
    sandbox = _html_sandbox if is_html else _sandbox
    try:
        tree = sandbox.parse(source)
        for node in tree.find_all(tuple(_REFUSED_TAGS)):
            tag = _REFUSED_TAGS[type(node)]
            raise TemplateSyntaxError(f"{{% {tag} %}} is not available", node.lineno)
        checkpoints.add_checkpoints(tree)
        if is_html:
            _adapt_to_html(tree)
        return sandbox.from_string(tree.set_environment(sandbox))  # type: ignore[arg-type]
    except TemplateSyntaxError as error:
        raise ValueError(f"line {error.lineno} of the template: {error.message}") from None


def run_template(
    source: str,
    data: Mapping[str, Any],
    conventions: Conventions,
    budget: Budget,
    room_to_print: int = MAX_PRINTED,
    is_html: bool = False,
) -> Rendered:
    template = compile_template(source, is_html=is_html)
    budget.begin_template(room_to_print)
    token = current_budget.set(budget)
    try:
        return collect(template.generate(data), budget)
    except Refusal:
        raise
    except UndefinedError as error:
        missing = re.sub(r"'\w+ object' has no attribute", "no field", str(error.message))[:200]
        raise Refusal(f"data: lacks what the template needs: {missing}") from None
    except SecurityError:
        raise Refusal("type: its template does something that the sandbox forbids") from None
    except Exception as error:  # A filter or an operator met a value of the wrong sort.
        raise Refusal(f"data: does not suit the template ({type(error).__name__})") from None
    finally:
        current_budget.reset(token)
