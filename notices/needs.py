"""What a type's templates read. Recipients who agree on that get the same words."""

from functools import cache
from typing import NamedTuple

from jinja2 import Environment, nodes

from notices import formats

# This one is told by a value which filter to run.
_MAY_RUN_ANY = "map"


class Needs(NamedTuple):
    variables: frozenset[str]
    has_conventions: bool  # It may write a date or a number as its reader does.


@cache
def needs_of(*sources: str) -> Needs:
    trees = [Environment().parse(source) for source in sources]
    filters = {one.name for tree in trees for one in tree.find_all(nodes.Filter)}
    return Needs(
        variables=frozenset(one.name for tree in trees for one in tree.find_all(nodes.Name)),
        has_conventions=_MAY_RUN_ANY in filters or not filters.isdisjoint(formats.FILTERS),
    )
