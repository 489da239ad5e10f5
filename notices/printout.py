"""Collects what a template prints in bounded memory, and remembers which words came from data."""

from collections.abc import Iterable
from typing import NamedTuple

from notices.budget import MAX_PRINTED, Budget

# Requests cannot hold NUL, so it can fence off every value that a template prints.
FENCE = "\0"
# Leads a value that may format. No request can hold a lone surrogate either.
MAY_FORMAT = "\udfff"
# Well over what any short message can carry.
MAX_CLIPPED = 9_000
_NEVER_CLIPPED = 500
# A value or a link up to this long is not cut for later rows, nor for a template that is too long.
ORDINARY_LENGTH = 200


class Loop(NamedTuple):
    """Its places among the parts hold empty values. If it has lost rows, its end is clipped."""

    starts: list[int]  # The place of each row.
    offsets: list[int]  # How far each is into the outermost loop, with values of ordinary length.
    end: int

    def moved(self, by: int) -> "Loop":
        return Loop([start + by for start in self.starts], self.offsets, self.end + by)


class Rendered(NamedTuple):
    parts: list[str]  # In turn what the template wrote and what it printed, which is data.
    plain: str
    is_cut: bool = False  # The output as a whole lost its end.
    clipped: frozenset[int] = frozenset()  # The parts that are only the start of a long value.
    formatting: frozenset[int] = frozenset()  # The values that went through `| markup`.
    loops: tuple[Loop, ...] = ()  # An inner one comes before the one around it.


def collect(texts: Iterable[str], budget: Budget) -> Rendered:
    """For a short message, long values are clipped, to leave room for what follows them."""
    is_short = budget.room_to_print <= MAX_PRINTED
    kept: list[str] = []
    long_lengths: list[int] = []
    clipped: set[int] = set()
    for text in texts:
        if (room := budget.room_to_print) < 0:
            continue
        if is_short and len(text) > _NEVER_CLIPPED:
            first = "".join(kept).count(FENCE)
            pieces = text.split(FENCE, room)
            for index in range(1, len(pieces) - 1, 2):
                if len(pieces[index]) > (share := _share(len(pieces[index]), long_lengths)):
                    pieces[index] = pieces[index][:share]
                    clipped.add(first + index)
            text = FENCE.join(pieces)
        kept.append(text[:room])
        budget.room_to_print = room - len(text)
    parts = (whole := "".join(kept)).split(FENCE)
    among_parts = frozenset(index for index in clipped if index < len(parts))
    formatting: frozenset[int] = frozenset()
    if MAY_FORMAT in whole:
        formatting = frozenset(i for i, part in enumerate(parts) if part.startswith(MAY_FORMAT))
        parts = [part.removeprefix(MAY_FORMAT) for part in parts]
    plain = "".join(parts).strip()
    is_cut = budget.room_to_print < 0
    return Rendered(parts, plain, is_cut, among_parts, formatting)


def _share(length: int, long_lengths: list[int]) -> int:
    """A value shares the message with each earlier one that is at least as long."""
    if length <= _NEVER_CLIPPED or len(long_lengths) > MAX_PRINTED // _NEVER_CLIPPED:
        return _NEVER_CLIPPED
    length = min(length, MAX_CLIPPED)
    long_lengths.append(length)
    return max(MAX_CLIPPED // sum(other >= length for other in long_lengths), _NEVER_CLIPPED)
