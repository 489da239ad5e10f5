"""Finds the rows that a template's loops print, and drops those that no short message could hold.

A loop announces its start, each turn and its end with a signal, which is never printed. Each row's
start and each loop's end become an empty value, so they keep their places when text is escaped.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from notices.budget import MAX_PRINTED, Budget
from notices.printout import FENCE, MAX_CLIPPED, ORDINARY_LENGTH, Loop, Rendered, collect

# No template can hold a lone surrogate, and a value always comes with its fences.
LOOP_START, NEXT_ROW, LOOP_END = SIGNALS = ("\udffc", "\udffd", "\udffe")

# For all rows together. It is apart from the room for the rest, which they must not use up.
_ROOM_FOR_ROWS = 4 * MAX_PRINTED


def collect_with_rows(texts: Iterator[str], budget: Budget) -> Rendered:
    if budget.room_to_print > MAX_PRINTED:  # These words are never shortened.
        return collect((text for text in texts if text not in SIGNALS), budget)
    rows = _Rows(texts, budget)
    rendered = collect(rows.kept(), budget)
    if rendered.is_cut:
        return rendered
    return rendered._replace(loops=tuple(rows.loops), clipped=rendered.clipped | rows.cut_ends)


@dataclass
class _OpenLoop:
    starts: list[int] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    is_row_due: bool = False  # A turn is a row only once it prints.


class _Rows:
    def __init__(self, texts: Iterator[str], budget: Budget) -> None:
        self.loops: list[Loop] = []
        self.cut_ends: set[int] = set()
        self._texts, self._budget = texts, budget
        self._open: list[_OpenLoop] = []
        self._fences = 0
        self._offset = 0
        self._long_loops = 0
        self._room = _ROOM_FOR_ROWS

    def kept(self) -> Iterator[str]:
        for text in self._texts:
            if text == LOOP_START:
                self._open.append(_OpenLoop())
            elif text == NEXT_ROW:
                self._open[-1].is_row_due = True
            elif text == LOOP_END:
                yield from self._end_loop(is_cut=False)
            elif self._open:
                yield from self._in_loop(text)
            else:
                self._fences += text.count(FENCE)
                yield text

    def _in_loop(self, text: str) -> Iterator[str]:
        for depth, loop in enumerate(self._open):
            if not loop.is_row_due:
                continue
            if self._is_full():
                self._skip_to_end_of(depth)
                yield from self._end_loop(is_cut=True)
                return
            loop.is_row_due = False
            loop.starts.append(self._fences + 1)
            loop.offsets.append(self._offset)
            yield from self._print(2 * FENCE)
        self._offset += min(len(text) - 2, ORDINARY_LENGTH) if FENCE in text else len(text)
        yield from self._print(text)

    def _is_full(self) -> bool:
        """A loop shares the message with each earlier one that was too long for it."""
        return self._room < 0 or self._offset > MAX_CLIPPED // (1 + self._long_loops)

    def _skip_to_end_of(self, depth: int) -> None:
        """The template runs on, to find what the data lacks. With no room it prints no values."""
        room, self._budget.room_to_print = self._budget.room_to_print, -1
        unended = len(self._open) - depth
        for text in self._texts:
            if text == LOOP_START:
                unended += 1
            elif text == LOOP_END:
                unended -= 1
                if not unended:
                    break
        del self._open[depth + 1 :]
        self._budget.room_to_print = room

    def _end_loop(self, is_cut: bool) -> Iterator[str]:
        loop, end = self._open.pop(), self._fences + 1
        if is_cut:
            self.cut_ends.add(end)
        if is_cut or loop.starts:
            self.loops.append(Loop(loop.starts, loop.offsets, end))
            yield from self._print(2 * FENCE)
        if not self._open:
            if self._is_full():
                self._long_loops += 1
            self._offset = 0

    def _print(self, text: str) -> Iterator[str]:
        self._fences += text.count(FENCE)
        room = self._budget.room_to_print
        yield text
        if self._room >= 0 and self._budget.room_to_print >= 0:
            self._room -= room - self._budget.room_to_print
            self._budget.room_to_print = room
