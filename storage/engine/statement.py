"""SQL in this package is written once, for PostgreSQL, with `?` for parameters.

A list is one parameter, used as `= ANY(?)`. `sqlite.py` translates the little that differs.
"""

from collections.abc import Sequence
from typing import Any


class Prepared(str):
    """Fixed SQL on the hot path, which PostgreSQL plans once for each connection.

    That plan may be made while a table is empty and used when it is not. So restrict every table
    by an index, and leave none to be found through a join.
    """


Statement = tuple[str, Sequence[Any]]
