"""Finds which variables a template was working on when it failed, at no cost while it runs.

Jinja maps its compiled code back to each statement's line. A line can hold many statements, so
each gets a number of its own in place of its line's: a negative one, which no real line has.
"""

from collections.abc import Iterator
from traceback import walk_tb

from jinja2 import Template, nodes

Labels = dict[int, str]


def add_labels(tree: nodes.Template) -> Labels:
    """For a tree that has its checkpoints."""
    labels: Labels = {}

    def label(step: nodes.Node, *expressions: nodes.Node | None) -> None:
        names = dict.fromkeys(name for one in expressions if one for name in _names(one))
        step.lineno = -1 - len(labels)
        labels[step.lineno] = " or ".join(names)

    for node in list(tree.find_all(nodes.Stmt)):
        match node:
            case nodes.Output():
                for printed in node.nodes:
                    label(printed, printed)
            case nodes.If():
                label(node, node.test)
            case nodes.For():
                label(node, node.iter)
                if node.test:
                    label(node.test, node.iter, node.test)
            case nodes.Assign():
                label(node, node.node)
            case nodes.AssignBlock():
                label(node, node.target, node.filter)
            case nodes.Scope(body=[nodes.ExprStmt() as ahead, nodes.With(values=values)]):
                label(ahead, *values)
    return labels


def label_at(error: Exception, template: Template, labels: Labels) -> str:
    lines = [
        template.get_corresponding_lineno(line)
        for frame, line in walk_tb(error.__traceback__)
        if frame.f_globals is template.root_render_func.__globals__
    ]
    return next(filter(None, map(labels.get, reversed(lines))), "a value")[:200]


def _names(node: nodes.Node) -> Iterator[str]:
    if path := _path(node):
        yield path
    else:
        for child in node.iter_child_nodes():
            yield from _names(child)


def _path(node: nodes.Node) -> str | None:
    """As in `order.lines[0].price`."""
    match node:
        case nodes.Name(name=name) if name != "range":
            return name
        case nodes.Getattr() if owner := _path(node.node):
            return f"{owner}.{node.attr}"
        case nodes.Getitem(arg=nodes.Const(value=key)) if owner := _path(node.node):
            return f"{owner}[{key!r}]"
    return None
