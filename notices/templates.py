"""Runs a type's templates in a sandbox, and remembers which words came from data."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from jinja2 import Template, TemplateSyntaxError, UndefinedError, nodes
from jinja2.exceptions import SecurityError

from notices import checkpoints
from notices.budget import ITEM_SIZE, MAX_PRINTED, Budget, current_budget
from notices.documents import is_storable
from notices.errors import Code, Refusal
from notices.filters import reading_json
from notices.formats import current_conventions
from notices.labels import Labels, add_labels, label_at
from notices.locales import Conventions
from notices.printout import FENCE, MAY_FORMAT, Rendered, collect
from notices.rows import collect_with_rows
from notices.sandbox import Sandbox
from notices.values import NUMBER_IN_TEXT, Unsuitable, text_of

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
_ABSENT_FIELD = re.compile(r" has no (?:attribute|element) (.*)", re.DOTALL)
_TEXT_AS_NUMBER = re.compile(r"(unsupported operand|'[<>]=?' not supported).*'str'")


class Compiled(NamedTuple):
    template: Template
    labels: Labels
    has_loop: bool


class _Formatting(str):
    """A value whose marks may format it, if it is printed just as it is."""


def _markup(text: str) -> _Formatting:
    return _Formatting(text)


def _printed(value: Any) -> str:
    if type(value) is _Formatting:
        return _printed(MAY_FORMAT + value)
    if type(value) is int:
        return f"{FENCE}{value}{FENCE}"
    if current_budget.get().room_to_print < 0 and isinstance(value, (str, list, dict)):
        return ""  # Past the cut, the template runs on only to find what the data lacks.
    text = text_of(value)
    return f"{FENCE}{text.replace(FENCE, '')}{FENCE}"


def _captured(value: Any) -> str:
    text = text_of(value)
    current_budget.get().hold(ITEM_SIZE + len(text))
    return f"{FENCE}{text.replace(FENCE, '')}{FENCE}"


_sandbox = Sandbox()
_sandbox.filters |= checkpoints.FILTERS
_sandbox.filters["markup"] = reading_json("markup", _markup)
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
def compile_template(source: str, *, is_html: bool = False) -> Compiled:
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
        labels = add_labels(tree)
        template = sandbox.from_string(tree.set_environment(sandbox))  # type: ignore[arg-type]
        return Compiled(template, labels, has_loop=tree.find(nodes.For) is not None)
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
    template, labels, has_loop = compile_template(source, is_html=is_html)
    budget.begin_template(room_to_print)
    budget_token = current_budget.set(budget)
    conventions_token = current_conventions.set(conventions)
    try:
        # Not `generate`, which rewrites the traceback that the labels are found in.
        texts = template.root_render_func(template.new_context(dict(data)))
        return collect_with_rows(texts, budget) if has_loop else collect(texts, budget)
    except Refusal:
        raise
    except SecurityError:
        raise Refusal.at("type", "its template does something that the sandbox forbids") from None
    except Exception as error:
        raise _fault(error, label_at(error, template, labels), source) from None
    finally:
        current_budget.reset(budget_token)
        current_conventions.reset(conventions_token)


def _fault(error: Exception, label: str, source: str) -> Refusal:
    """It names the value, but quotes nothing that the template itself does not say."""
    if isinstance(error, UndefinedError):
        missing = str(error.message)
        if found := _ABSENT_FIELD.search(missing):
            is_in_template = found[1].strip("'\"") in source
            field = f"no field {found[1]}" if is_in_template else "no such field"
            owner = ", as what should have it is null" if missing.startswith("'None'") else ""
            missing = f"{field}, in {label}{owner}"
        elif missing.endswith("was empty."):
            missing = f"{label} is empty"
        return Refusal.at(
            "data", f"lacks what the template needs: {missing[:200]}", Code.MISSING_VARIABLE
        )
    if isinstance(error, Unsuitable):
        cause = str(error)
    elif isinstance(error, ZeroDivisionError):
        cause = "it divides by zero"
    elif isinstance(error, TypeError) and "'NoneType'" in str(error):
        cause = "it is null, or holds one; give it a value with `default`"
    elif isinstance(error, TypeError) and _TEXT_AS_NUMBER.match(str(error)):
        cause = NUMBER_IN_TEXT
    else:
        cause = f"a filter or an operator cannot work on such a value ({type(error).__name__})"
    return Refusal.at("data", f"{label} does not suit the template: {cause}")
