"""Cuts any number of items into lists that are small enough for one statement."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

_USUAL_SIZE = 1000


def chunks(items: Iterable[T], size: int = _USUAL_SIZE) -> Iterator[list[T]]:
    stream = iter(items)
    while chunk := list(islice(stream, size)):
        yield chunk
