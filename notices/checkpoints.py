"""Adds the budget to the parts of a template for which Jinja's sandbox has no hook.

Those are loops, macros, `~`, slices, literal lists, and output that is captured and not printed.
Each gets a filter whose name no template can write.
"""

from collections.abc import Callable
from typing import Any, cast

from jinja2 import nodes

from notices.budget import ITEM_SIZE, current_budget, size_of
from notices.sandbox import held

PRINT = "print it"
CAPTURE = "capture it"


def _hold(size: int) -> bool:
    current_budget.get().hold(size)
    return True


def _release(_: None) -> None:
    current_budget.get().release()


def _held_slice(part: Any) -> Any:
    _hold(len(part) * (1 if isinstance(part, str) else ITEM_SIZE))
    return part


def _held_operand(value: Any) -> Any:
    _hold(size_of(value))
    return value


FILTERS: dict[str, Callable[..., Any]] = {
    "hold size": _hold,
    "hold value": held,
    "hold slice": _held_slice,
    "hold operand": _held_operand,
    "release all": _release,
}


def add_checkpoints(node: nodes.Node, is_captured: bool = False) -> nodes.Node:
    """Also passes each `{{ }}` through the filter PRINT, or CAPTURE where it builds a value."""
    is_captured = is_captured or _captures_output(node)
    for field, child in node.iter_fields():
        if isinstance(child, nodes.Node):
            setattr(node, field, add_checkpoints(child, is_captured))
        elif isinstance(child, list):
            child[:] = [
                add_checkpoints(one, is_captured) if isinstance(one, nodes.Node) else one
                for one in child
            ]

    match node:
        case nodes.Output():
            name = CAPTURE if is_captured else PRINT
            node.nodes = [
                one if isinstance(one, nodes.TemplateData) else _through(name, one)
                for one in node.nodes
            ]
        case nodes.For() | nodes.Macro() | nodes.Block():
            node.body.insert(0, nodes.ExprStmt(_each_turn(node, is_captured), lineno=node.lineno))
            if isinstance(node, nodes.For) and node.test:
                node.test = nodes.And(_through("hold size", nodes.Const(0)), node.test)
        case nodes.Concat():
            node.nodes = [
                one if isinstance(one, nodes.Const) else _through("hold operand", one)
                for one in node.nodes
            ]
            return _through("hold value", node)
        case nodes.AssignBlock():
            node.filter = _after_holding(node.filter, node.lineno)
        case nodes.Getitem(arg=nodes.Slice()):
            return _through("hold slice", node)
        case nodes.List() | nodes.Dict() | nodes.Tuple(ctx="load") if node.find(nodes.Name):
            return _through("hold value", node)
        case nodes.Name(name="varargs" | "kwargs", ctx="load"):
            return _through("hold value", node)
    return node


def _captures_output(node: nodes.Node) -> bool:
    if isinstance(node, nodes.For):
        return node.recursive
    return isinstance(node, (nodes.AssignBlock, nodes.Macro, nodes.Block))


def _each_turn(node: nodes.Node, is_captured: bool) -> nodes.Expr:
    if not is_captured:
        # Its output is printed as it comes, and its variables end with the turn.
        return _through("release all", nodes.Const(None))
    own_words = sum(ITEM_SIZE + len(text.data) for text in node.find_all(nodes.TemplateData))
    return _through("hold size", nodes.Const(own_words))


def _after_holding(filters: nodes.Filter | None, lineno: int) -> nodes.Filter:
    """A `set` block's text is the missing value at the start of its chain of filters."""
    if filters is None:
        return nodes.Filter(None, "hold value", [], [], None, None, lineno=lineno)
    filters.node = _after_holding(cast(nodes.Filter | None, filters.node), lineno)
    return filters


def _through(name: str, value: nodes.Expr) -> nodes.Expr:
    return nodes.Filter(value, name, [], [], None, None, lineno=value.lineno)
