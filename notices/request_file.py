"""Cuts a stream of requests into one piece each, in bounded memory.

A file holds JSON Lines, indented objects or an array. Pieces are not parsed here, so a broken one
is refused alone, and the line that it starts on is known.
"""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from notices.documents import MAX_BYTES, NOT_UTF8, TOO_LARGE
from notices.errors import Refusal
from notices.request import Request

# A longer line, such as a whole array, is taken in parts.
_LONG_LINE_BYTES = 64 * 1024
_MARKS = re.compile(rb'[\\"\[\]{},]')
_REQUEST_OPENING = re.compile(rb'\{\s*"(%b)"' % "|".join(Request.model_fields).encode())


class Piece(NamedTuple):
    line: int
    raw: bytes
    problem: str | None = None


def split_requests(chunks: Iterable[bytes]) -> Iterator[list[Piece]]:
    """Yields the pieces that each chunk completes, so a slow pipe is never kept waiting."""
    splitter, rest = _Splitter(), b""
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            splitter.feed(line + b"\n")
        if len(rest) >= _LONG_LINE_BYTES:
            splitter.feed(rest)
            rest = b""
        yield splitter.take()
    splitter.feed(rest)
    splitter.finish()
    yield splitter.take()


@dataclass(slots=True)
class _Draft:
    """The piece that is being read."""

    raw: bytearray = field(default_factory=bytearray)
    line: int = 0
    indent: int = 0
    depth: int = 0
    last_byte: bytes = b""
    has_deeper_lines: bool = False
    is_too_large: bool = False


class _Splitter:
    def __init__(self) -> None:
        self._done: list[Piece] = []
        self._line, self._indent, self._is_mid_line = 0, 0, False
        self._array_line: int | None = None
        self._in_string = False
        self._escaped_at = -1  # An offset in the text being fed.
        self._draft = _Draft()

    def feed(self, text: bytes) -> None:
        """Takes a line, or the next part of a long one."""
        if not self._is_mid_line:
            text = self._start_line(text)
        kept = 0
        for found in _MARKS.finditer(text):
            mark, at = found[0], found.start()
            if at == self._escaped_at:
                continue
            if mark == b"\\":
                self._escaped_at = at + 1
            elif mark == b'"':
                self._in_string = not self._in_string
            elif self._in_string:
                continue
            elif not self._draft.depth and self._belongs_to_the_array(mark, at):
                self._keep(text[kept:at])
                kept = at + 1
                self._cut()
                self._array_line = None if mark == b"]" else self._array_line or self._line
            elif mark in b"{[":
                self._draft.depth += 1
            elif mark in b"}]":
                self._draft.depth = max(self._draft.depth - 1, 0)
        self._keep(text[kept:])
        self._escaped_at -= len(text)
        self._is_mid_line = not text.endswith(b"\n")
        if not self._is_mid_line and not self._draft.depth:
            self._cut()

    def finish(self) -> None:
        self._cut()
        if self._array_line:
            self._done.append(Piece(self._array_line, b"", "the array is never closed"))

    def take(self) -> list[Piece]:
        done, self._done = self._done, []
        return done

    def _start_line(self, text: bytes) -> bytes:
        if not self._line and text.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            raise Refusal(f"the file is {NOT_UTF8}")  # Or each of its lines would be refused.
        text = text.removeprefix(BOM_UTF8)  # Files that were joined have one each.
        content = text.lstrip(b" \t")
        self._line += 1
        self._indent = len(text) - len(content)
        self._in_string = False  # No JSON string spans lines.
        if self._draft.raw and self._opens_the_next_request(content):
            self._cut()
        elif self._draft.raw and content.strip() and self._indent > self._draft.indent:
            self._draft.has_deeper_lines = True
        return text

    def _opens_the_next_request(self, content: bytes) -> bool:
        """Whether the piece so far was left unclosed. If so, it must not swallow good ones."""
        if not content.startswith(b"{") or self._indent > self._draft.indent:
            return False
        if self._draft.last_byte not in b"[,:":
            return True
        # It expects a value, so this could be a recipient that nobody indented.
        if content.rstrip() == b"{":
            return self._draft.has_deeper_lines
        return bool(_REQUEST_OPENING.match(content))

    def _belongs_to_the_array(self, mark: bytes, at: int) -> bool:
        if self._array_line:
            return mark in b",]"
        return mark == b"[" and not self._is_mid_line and at == self._indent

    def _keep(self, text: bytes) -> None:
        draft = self._draft
        if not draft.raw:
            text, draft.line, draft.indent = text.lstrip(), self._line, self._indent
        draft.last_byte = text.rstrip()[-1:] or draft.last_byte
        room = MAX_BYTES - len(draft.raw)
        draft.raw += text[:room]
        draft.is_too_large |= bool(text[room:].strip())

    def _cut(self) -> None:
        draft, self._draft = self._draft, _Draft()
        if draft.is_too_large:
            self._done.append(Piece(draft.line, b"", TOO_LARGE))
        elif draft.raw:
            self._done.append(Piece(draft.line, bytes(draft.raw).rstrip()))
