"""Cuts a stream of any length into lists that are small enough to hold."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def pages(items: Iterable[T], size: int) -> Iterator[list[T]]:
    stream = iter(items)
    while page := list(islice(stream, size)):
        yield page
