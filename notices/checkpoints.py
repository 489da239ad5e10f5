"""Adds the budget to the parts of a template for which Jinja's sandbox has no hook.

Those are loops, macros, `~`, slices, literal lists, and output that is captured and not printed.
Each gets a filter whose name no template can write. The same filters make `~` and loops read their
values as JSON, and tell a method that is called from a field that is read.
A loop that prints as it goes also signals where its rows are.
"""

from collections.abc import Callable
from typing import Any, cast

from jinja2 import nodes

from notices.budget import ITEM_SIZE, current_budget
from notices.printout import FENCE
from notices.rows import LOOP_END, LOOP_START, NEXT_ROW
from notices.sandbox import METHOD, held
from notices.values import OwnText, is_null, text_of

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


def _held_operand(value: Any) -> str:
    text = text_of(value)
    _hold(len(text))
    return text


def _held_block(text: str) -> Any:
    return held(text).replace(FENCE, "")


def _items_to_loop_over(value: Any) -> Any:
    return () if is_null(value) else value


FILTERS: dict[str, Callable[..., Any]] = {
    "hold size": _hold,
    "hold value": held,
    "hold slice": _held_slice,
    "hold operand": _held_operand,
    "hold block": _held_block,
    "loop over": _items_to_loop_over,
    "own text": OwnText,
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
            if isinstance(node, nodes.For):
                node.iter = _through("loop over", cast(nodes.Expr, node.iter))
            if isinstance(node, nodes.For) and node.test:
                node.test = nodes.And(_through("hold size", nodes.Const(0)), node.test)
            if isinstance(node, nodes.For) and not is_captured:
                return _with_signals(node)
        case nodes.Concat():
            node.nodes = [_through("hold operand", one) for one in node.nodes]
            return _through("hold value", node)
        case nodes.Call(node=nodes.Getattr(node=owner, attr=name)):
            node.node = _through(METHOD, owner, nodes.Const(name))
        case nodes.With():
            # Jinja notes no line for a `with`, so this empty statement stands for it in errors.
            return nodes.Scope([nodes.ExprStmt(nodes.Const(None)), node], lineno=node.lineno)
        case nodes.AssignBlock():
            node.filter = _after_holding(node.filter, node.lineno)
        case nodes.Getitem(arg=nodes.Slice()):
            node.node = _through("loop over", node.node)
            return _through("hold slice", node)
        case nodes.Operand(op="in" | "notin"):
            node.expr = _through("loop over", node.expr)
        case nodes.Add() | nodes.Mul():
            node.left, node.right = _marked_if_own(node.left), _marked_if_own(node.right)
        case nodes.List() | nodes.Dict() | nodes.Tuple(ctx="load") if node.find(nodes.Name):
            return _through("hold value", node)
        case nodes.Name(name="varargs" | "kwargs", ctx="load"):
            return _through("hold value", node)
    return node


def _marked_if_own(operand: nodes.Expr) -> nodes.Expr:
    is_own_text = isinstance(operand, nodes.Const) and isinstance(operand.value, str)
    return _through("own text", operand) if is_own_text else operand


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


def _with_signals(loop: nodes.For) -> nodes.Node:
    def signal(text: str) -> nodes.Output:
        return nodes.Output([nodes.TemplateData(text)], lineno=loop.lineno)

    loop.body.insert(0, signal(NEXT_ROW))
    return nodes.Scope([signal(LOOP_START), loop, signal(LOOP_END)], lineno=loop.lineno)


def _after_holding(filters: nodes.Filter | None, lineno: int) -> nodes.Filter:
    """A `set` block's text is the missing value at the start of its chain of filters."""
    if filters is None:
        return nodes.Filter(None, "hold block", [], [], None, None, lineno=lineno)
    filters.node = _after_holding(cast(nodes.Filter | None, filters.node), lineno)
    return filters


def _through(name: str, value: nodes.Expr, *arguments: nodes.Expr) -> nodes.Expr:
    return nodes.Filter(value, name, list(arguments), [], None, None, lineno=value.lineno)
