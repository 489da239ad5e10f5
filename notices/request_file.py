"""Cuts a stream of requests into one piece each, in bounded memory.

A file holds JSON Lines, indented objects or an array. Pieces are not parsed here, so a broken one
is refused alone, and the line that it starts on is known.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from notices.documents import MAX_BYTES, TOO_LARGE

_MARKS = re.compile(rb'[\\"\[\]{},\n]')
_CONTENT = re.compile(rb"\S")


class Piece(NamedTuple):
    line: int
    raw: bytes
    problem: str | None = None


def split_requests(chunks: Iterable[bytes]) -> Iterator[list[Piece]]:
    """Yields the pieces that each chunk completes, so a slow pipe is never kept waiting."""
    splitter = _Splitter()
    for text in codecs.iterdecode(chunks, "utf-8-sig", "surrogateescape"):
        yield splitter.feed(text.encode("utf-8", "surrogateescape"))
    last = splitter.cut()
    if splitter.in_array:
        last.append(Piece(splitter.line, b"", "the file ends before its array is closed"))
    yield last


class _Splitter:
    def __init__(self) -> None:
        self.line = 1
        self.in_array = self.in_string = False
        self.depth = 0
        self.escaped_at = self.line_starts_at = -1  # Offsets in the current chunk.
        self.piece = bytearray()
        self.piece_line = self.last_line = 1
        self.last_byte = b""
        self.too_large = False

    def feed(self, chunk: bytes) -> list[Piece]:
        pieces, kept = [], 0
        for found in _MARKS.finditer(chunk):
            mark, at = found[0], found.start()
            if mark == b"\n":
                self._keep(chunk[kept : at + 1])
                kept = self.line_starts_at = at + 1
                self.line += 1
                self.in_string = False  # No JSON string spans lines.
                if not self.depth:
                    pieces += self.cut()
            elif at == self.escaped_at:
                continue
            elif mark == b"\\":
                self.escaped_at = at + 1
            elif mark == b'"':
                self.in_string = not self.in_string
            elif self.in_string:
                continue
            elif not self.depth and self._separates(mark, chunk, kept, at):
                self._keep(chunk[kept:at])
                kept = at + 1
                pieces += self.cut()
                self.in_array = mark != b"]"
            elif mark in b"{[":
                if mark == b"{" and at == self.line_starts_at and self._was_left_unclosed():
                    pieces += self.cut()
                self.depth += 1
            elif mark in b"}]":
                self.depth = max(self.depth - 1, 0)
        self._keep(chunk[kept:])
        self.escaped_at -= len(chunk)
        self.line_starts_at -= len(chunk)
        return pieces

    def cut(self) -> list[Piece]:
        raw, too_large = bytes(self.piece).strip(), self.too_large
        self.piece, self.depth, self.too_large = bytearray(), 0, False
        if too_large:
            return [Piece(self.piece_line, b"", TOO_LARGE)]
        return [Piece(self.piece_line, raw)] if raw else []

    def _separates(self, mark: bytes, chunk: bytes, kept: int, at: int) -> bool:
        if self.in_array:
            return mark in b",]"
        return mark == b"[" and not self.piece and not _CONTENT.search(chunk, kept, at)

    def _was_left_unclosed(self) -> bool:
        """A line opens with a brace: the next request, unless the piece so far expects a value."""
        expects_value = self.last_line > self.piece_line and self.last_byte in b"[,:"
        return not expects_value

    def _keep(self, text: bytes) -> None:
        if not self.piece:
            text, self.piece_line = text.lstrip(), self.line
        if content := text.rstrip():
            self.last_byte, self.last_line = content[-1:], self.line
        room = MAX_BYTES - len(self.piece)
        self.piece += text[:room]
        self.too_large |= bool(text[room:].strip())
