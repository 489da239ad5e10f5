"""Fits a message to its channel by cutting its longest values, so the template's own text stays.

A message is a list of parts, of which every second is a value. Each keeps its place in the list.
A loop is like one long value, which is cut between its rows.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from notices.printout import ORDINARY_LENGTH, Loop
from notices.shorten import (
    HOST,
    Limit,
    between_characters,
    links_in,
    longest_start,
    outside_links,
)

# Where links leave the template no room, those past each of these lengths go in turn.
_LINK_LENGTHS = (4000, 2000, 1000, 500, ORDINARY_LENGTH)


class _Value(NamedTuple):
    place: int  # Among the parts.
    start: int
    end: int
    least: int  # Up to here it belongs to one of the template's links, or is level with a loop.
    is_clipped: bool


def fit(
    parts: list[str], clipped: frozenset[int], loops: tuple[Loop, ...], is_cut: bool, limit: Limit
) -> list[str]:
    """`clipped` names the values that have lost their end. `is_cut` says that the whole has."""
    whole = _Message(parts, clipped, limit, {})
    if is_cut:  # There is no closing text left to make room for.
        return _without_end(whole.without_links_past(limit.units).cut_to(limit.units), limit)
    if loops:
        whole = _with_rows_that_fit(parts, clipped, loops, limit)
    tried = None
    for length in _LINK_LENGTHS:
        message = whole.without_links_past(length)
        if message is not tried and (fitted := message.levelled()):
            return fitted
        tried = message
    return _without_end(whole.without_links_past(limit.units // 2).cut_to(ORDINARY_LENGTH), limit)


def stripped(parts: list[str]) -> list[str]:
    """Without the space at either end of the whole."""
    parts = list(parts)
    for place in range(len(parts)):
        parts[place] = parts[place].lstrip()
        if parts[place]:
            break
    for place in reversed(range(len(parts))):
        parts[place] = parts[place].rstrip()
        if parts[place]:
            break
    return parts


def _with_rows_that_fit(
    parts: list[str], clipped: frozenset[int], loops: tuple[Loop, ...], limit: Limit
) -> "_Message":
    """As many as leave their values an ordinary length, and those outside a loop's length."""
    offsets = sorted({0, *(offset for loop in loops for offset in loop.offsets)})
    outside = set(range(1, len(parts), 2))
    for loop in loops:
        outside.difference_update(range(min(loop.starts, default=loop.end), loop.end))

    def up_to(offset: int, link_length: int) -> _Message:
        kept, cut = _without_rows_past(offset, parts, clipped, loops)
        shares = dict.fromkeys(outside, offset)
        return _Message(kept, cut, limit, shares).without_links_past(link_length)

    def is_too_long(offset: int, link_length: int) -> bool:
        return not limit.holds("".join(up_to(offset, link_length).cut_to(ORDINARY_LENGTH)))

    for length in _LINK_LENGTHS:
        if not is_too_long(0, length):
            last = bisect_left(offsets[1:], True, key=partial(is_too_long, link_length=length))
            return up_to(offsets[last], length)
    return up_to(0, _LINK_LENGTHS[0])


def _without_rows_past(
    offset: int, parts: list[str], clipped: frozenset[int], loops: tuple[Loop, ...]
) -> tuple[list[str], frozenset[int]]:
    """A loop that loses rows gets a clipped end, whose mark is spaced as one more row."""
    parts, cut = list(parts), set(clipped)
    for loop in loops:
        count, bounds = bisect_right(loop.offsets, offset), [*loop.starts, loop.end]
        dropped = range(bounds[count], loop.end)
        if not dropped and loop.end not in cut:
            continue
        parts[dropped.start : dropped.stop] = [""] * len(dropped)
        cut.difference_update(dropped)
        cut.add(loop.end)
        row = "".join(parts[bounds[max(count - 1, 0)] : bounds[count]])
        if row[:1].isspace() and not row[-1].isspace():
            parts[loop.end - 1] += row[0]
        if row.endswith("\n") and any(parts[loop.end :]):
            parts[loop.end + 1] = "\n" + parts[loop.end + 1]
    return parts, frozenset(cut)


def _without_end(parts: list[str], limit: Limit) -> list[str]:
    text = "".join(parts)
    if limit.holds(text):
        return parts
    parts = list(parts)
    _replace(parts, _starts_of(parts), longest_start(text, limit), len(text), limit.mark)
    return parts


class _Message:
    def __init__(
        self, parts: list[str], clipped: frozenset[int], limit: Limit, shares: dict[int, int]
    ) -> None:
        """`shares` gives the length that some of the values keep in any case."""
        self._parts, self._clipped, self._limit, self._shares = parts, clipped, limit, shares
        self._text = "".join(parts)
        self._starts = _starts_of(parts)
        self._links_in_values: list[re.Match[str]] = []
        self._own_links: list[re.Match[str]] = []
        for link in links_in(self._text, limit):
            (self._own_links if self._is_own(link) else self._links_in_values).append(link)
        self._values = list(self._values_to_cut())

    def levelled(self) -> list[str] | None:
        """With as much of each value as fits. None if there is no room even without them."""
        places = {value.place for value in self._values}
        own = "".join(part for place, part in enumerate(self._parts) if place not in places)
        room = self._limit.after(own)

        def is_too_long(length: int, longer: int = 0) -> bool:
            kept = [
                self._kept(value, self._cut_at(value, length + (number < longer)))
                for number, value in enumerate(self._values)
            ]
            return not room.holds("".join(kept))

        # A mark can take more bytes than the end of a short value, so less is not always shorter.
        least = 0 if is_too_long(ORDINARY_LENGTH) else ORDINARY_LENGTH
        if is_too_long(least):
            return None
        longest = max((value.end - value.start for value in self._values), default=0)
        lengths = range(least + 1, min(longest, room.units) + 1)
        length = least + bisect_left(lengths, True, key=is_too_long)
        # What is left over is less than one character each, and goes to the first of them.
        longer = bisect_left(
            range(1, len(self._values)), True, key=lambda count: is_too_long(length, count)
        )
        return self.cut_to(length, longer)

    def cut_to(self, length: int, longer: int = 0) -> list[str]:
        """The first `longer` values keep one character more."""
        parts = list(self._parts)
        for number, value in enumerate(self._values):
            if (at := self._cut_at(value, length + (number < longer))) is not None:
                at = between_characters(self._text, at, self._limit)
                at = outside_links(at, self._links_in_values)
            parts[value.place] = self._kept(value, at)
        return parts

    def without_links_past(self, length: int) -> "_Message":
        """Of each link that values made so long, only the host and the label stay."""
        too_long = [link for link in self._own_links if self._length_of_data(link) > length]
        if not too_long:
            return self
        parts, clipped = list(self._parts), set(self._clipped)
        for link in reversed(too_long):
            end, mark = _end_of_address(link), self._limit.mark
            if end < link.end():
                _replace(parts, self._starts, link.end("label"), link.end(), "")
                mark += " "
            host = HOST.search(self._text, link.start(), end)
            _replace(parts, self._starts, host.end() if host else link.start(), end, mark)
            if host:
                _replace(parts, self._starts, link.start(), host.start(), "")
            clipped -= set(self._ending_in(link))
        return _Message(parts, frozenset(clipped), self._limit, self._shares)

    def _is_own(self, link: re.Match[str]) -> bool:
        """The template began it, or printed it as a value of its own."""
        place = bisect_right(self._starts, link.start()) - 1
        if place % 2 == 0:
            return True
        start = self._starts[place]
        return link.start() == start and link.end() >= start + len(self._parts[place].rstrip())

    def _ending_in(self, link: re.Match[str]) -> list[int]:
        """The values that end in its address."""
        first = bisect_right(self._starts, link.start()) - 1
        last = bisect_right(self._starts, _end_of_address(link)) - 1
        return [place for place in range(first, last) if place % 2]

    def _length_of_data(self, link: re.Match[str]) -> float:
        places = self._ending_in(link)
        if not self._clipped.isdisjoint(places):
            return math.inf
        end = _end_of_address(link)
        is_all_the_templates = not places and bisect_right(self._starts, end - 1) % 2
        return 0 if is_all_the_templates else end - link.start()

    def _values_to_cut(self) -> Iterator[_Value]:
        for place in range(1, len(self._parts), 2):
            start, end = self._starts[place], self._starts[place + 1]
            least = min(start + self._shares.get(place, 0), end)
            if earlier := bisect_right(self._own_links, start, key=re.Match.start):
                link = self._own_links[earlier - 1]
                # A bare address keeps what ends it, or the mark would become part of it.
                after = _end_of_address(link) + (0 if link[0].endswith(">") else 1)
                least = min(max(after, least), end)
            if end - least > len(self._limit.mark) or place in self._clipped:
                yield _Value(place, start, end, least, place in self._clipped)

    def _cut_at(self, value: _Value, length: int) -> int | None:
        """None if it stays whole."""
        at = min(max(value.start + length, value.least), value.end)
        if at + len(self._limit.mark) >= value.end and not value.is_clipped:
            return None
        return outside_links(at, self._links_in_values) if self._links_in_values else at

    def _kept(self, value: _Value, at: int | None) -> str:
        if at is None:
            return self._parts[value.place]
        return self._text[value.start : at] + self._limit.mark


def _starts_of(parts: list[str]) -> list[int]:
    return list(accumulate(map(len, parts), initial=0))


def _end_of_address(link: re.Match[str]) -> int:
    return link.start("label") if link.lastgroup == "label" else link.end()


def _replace(parts: list[str], starts: list[int], start: int, end: int, new: str) -> None:
    """Changes nothing before `start`, so `starts` still serves for an earlier stretch."""
    for place in range(bisect_right(starts, start) - 1, bisect_left(starts, end)):
        part, offset = parts[place], starts[place]
        parts[place] = part[: max(start - offset, 0)] + new + part[end - offset :]
        new = ""
