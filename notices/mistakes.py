"""Finds the steps of a template that will fail whatever the data is."""

from collections.abc import Iterator

from jinja2 import Environment, nodes

from notices.format_inputs import pattern_letters
from notices.formats import STYLES
from notices.sandbox import IN_PLACE_OF_METHODS
from notices.values import Unsuitable


def mistakes_in(source: str) -> Iterator[str]:
    tree = Environment().parse(source)
    functions = {"range", "loop", *(macro.name for macro in tree.find_all(nodes.Macro))}
    functions |= {name.name for name in tree.find_all(nodes.Name) if name.ctx != "load"}
    for node in tree.find_all((nodes.Call, nodes.Filter)):
        match node:
            case nodes.Call(node=nodes.Getattr(attr=name)) if name in IN_PLACE_OF_METHODS:
                yield f"for `a.{name}()` write `{IN_PLACE_OF_METHODS[name]}`"
            case nodes.Call(node=nodes.Name(name=name)) if name not in functions:
                yield f"there is no function {name}(); put its value in the data"
            case nodes.Filter(name="money", args=[], kwargs=[], dyn_args=None, dyn_kwargs=None):
                yield 'money needs a currency, as in money("EUR")'
            case nodes.Filter(name="date" | "time" | "datetime", args=[nodes.Const(value=style)]):
                try:
                    if style is not None and style not in STYLES:
                        pattern_letters(style)
                except Unsuitable as error:
                    yield str(error)


def variables_from_outside(source: str) -> set[str]:
    """Those that it reads, and nowhere sets."""
    tree = Environment().parse(source)
    names = list(tree.find_all(nodes.Name))
    own = {one.name for one in names if one.ctx != "load"}
    own |= {macro.name for macro in tree.find_all(nodes.Macro)}
    return {one.name for one in names} - own - {"range", "loop", "caller", "varargs", "kwargs"}
