"""Fits a message to its channel by cutting its longest values, so the template's own text stays.

A message is a list of parts, of which every second is a value. Each keeps its place in the list.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from notices.shorten import (
    HOST,
    Limit,
    between_characters,
    links_in,
    longest_start,
    outside_links,
)

# A value or a link up to this long is never given up for a template that is too long anyway.
_ORDINARY_LENGTH = 200
# Where links leave the template no room, those past each of these lengths go in turn.
_LINK_LENGTHS = (4000, 2000, 1000, 500, _ORDINARY_LENGTH)


class _Value(NamedTuple):
    place: int  # Among the parts.
    start: int
    end: int
    least: int  # Up to here it belongs to one of the template's links.
    is_clipped: bool


def fit(parts: list[str], clipped: frozenset[int], is_cut: bool, limit: Limit) -> list[str]:
    """`clipped` names the values that have lost their end. `is_cut` says that the whole has."""
    whole = _Message(parts, clipped, limit)
    if is_cut:  # There is no closing text left to make room for.
        return _without_end(whole.without_links_past(limit.units).cut_to(limit.units), limit)
    tried = None
    for length in _LINK_LENGTHS:
        message = whole.without_links_past(length)
        if message is not tried and (fitted := message.levelled()):
            return fitted
        tried = message
    return _without_end(whole.without_links_past(limit.units // 2).cut_to(_ORDINARY_LENGTH), limit)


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


def _without_end(parts: list[str], limit: Limit) -> list[str]:
    text = "".join(parts)
    if limit.holds(text):
        return parts
    parts = list(parts)
    _replace(parts, _starts_of(parts), longest_start(text, limit), len(text), limit.mark)
    return parts


class _Message:
    def __init__(self, parts: list[str], clipped: frozenset[int], limit: Limit) -> None:
        self._parts, self._clipped, self._limit = parts, clipped, limit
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

        if is_too_long(0):
            return None
        longest = max((value.end - value.start for value in self._values), default=0)
        length = bisect_left(range(1, min(longest, room.units) + 1), True, key=is_too_long)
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
        return _Message(parts, frozenset(clipped), self._limit)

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
            least = start
            if earlier := bisect_right(self._own_links, start, key=re.Match.start):
                link = self._own_links[earlier - 1]
                # A bare address keeps what ends it, or the mark would become part of it.
                after = _end_of_address(link) + (not link[0].endswith(">"))
                least = min(max(after, start), end)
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
