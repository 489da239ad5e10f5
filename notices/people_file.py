"""Reads a CSV file that has one person a row, as spreadsheets save it. It holds a row at a time."""

import codecs
import csv
import re
from collections import deque
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple, TextIO

from notices.documents import is_storable
from notices.errors import Refusal
from notices.validation import quoted

PERSON = "person"
COLUMNS = (PERSON, "name", "email", "phone", "slack_user", "locale", "timezone")
MAX_LINE_LENGTH = 100_000
MAX_LINES_IN_A_ROW = 200
HEADER_WITHIN_LINES = 50

_DELIMITERS = ",;\t"
_NAMED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)  # Excel's own first line.
_WORKBOOK = re.compile(r"PK\x03\x04|..\x11")  # How .xlsx and .ods begin, and .xls.
_ROUNDED = re.compile(r"\+?\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
_MAY_BE_ROUNDED = (PERSON, "phone")
_OTHER_ENCODING = (
    "is in another encoding; save it as CSV UTF-8, or name the encoding, "
    "such as --encoding windows-1252 or --encoding utf-16"
)
_WESTERN = ("cp1252", "iso8859-1", "iso8859-15")  # They read UTF-8 with no error, and wrongly.
_IS_UTF8 = "seems to be UTF-8; leave out --encoding, or save the whole file as CSV UTF-8"
_BAD_QUOTE = 'a quote is not closed where its cell ends; inside quotes, write " as ""'


class Row(NamedTuple):
    line: int  # The one that it starts on.
    cells: dict[str, str]  # By column, and for every column. Empty if there is a problem.
    problem: str | None = None


class _Lines:
    """Numbers the lines, and can take back those that were read too soon."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._ahead: deque[str] = deque()
        self._row: list[str] = []
        self._before_row = 0

    def peek(self, count: int) -> list[str]:
        while len(self._ahead) < count and (line := self._read()):
            self._ahead.append(line)
        return list(self._ahead)

    def start_row(self) -> int:
        """Returns the number of its first line."""
        self._before_row += len(self._row)
        self._row.clear()
        return self._before_row + 1

    def take_back_all_but_the_first(self) -> None:
        self._ahead.extendleft(reversed(self._row[1:]))
        del self._row[1:]

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        if len(self._row) >= MAX_LINES_IN_A_ROW:
            raise csv.Error
        line = self._ahead.popleft() if self._ahead else self._read()
        if not line:
            raise StopIteration
        self._row.append(line)
        return line

    def _read(self) -> str:
        try:
            line = self._stream.readline(MAX_LINE_LENGTH + 1)
        except UnicodeError:
            raise Refusal(f"the file {_OTHER_ENCODING}") from None
        number = self._before_row + len(self._row) + len(self._ahead) + 1
        if number == 1:
            line = line.removeprefix("\ufeff")
            if _WORKBOOK.match(line):
                raise Refusal("the file is a workbook; save its sheet as CSV UTF-8")
        if len(line) > MAX_LINE_LENGTH:
            raise Refusal(f"line {number}: is past the limit of {MAX_LINE_LENGTH:,} characters")
        return line


class PeopleFile:
    """Finds the header at once, and raises Refusal for what is wrong with the file as a whole.

    Open the stream with newline="". With errors="surrogateescape", a byte of another encoding
    spoils only its row. `more` has the caller's own columns, and `stand_ins` the headers that
    count as a column where the file lacks that column.
    """

    def __init__(
        self, stream: TextIO, more: tuple[str, ...] = (), stand_ins: Mapping[str, str] | None = None
    ) -> None:
        self._lines = _Lines(stream)
        self._encoding = codecs.lookup(stream.encoding or "utf-8").name
        self._known = {plain_name(name): name for name in (*COLUMNS, *more)}
        self._stand_ins = stand_ins or {}
        above, delimiter = self._find_header()
        for _ in range(above):
            next(self._lines)
        self._reader = csv.reader(
            self._lines, delimiter=delimiter, skipinitialspace=True, strict=True
        )
        line = self._lines.start_row()
        self._header = next(self._reader)
        if not is_storable("".join(self._header)):
            raise Refusal(f"the file {_OTHER_ENCODING}")
        self.columns = self._columns(self._header)
        self.other_columns = [name for name in self.columns if name not in self._known.values()]
        self._trimmed = [name for name in self.columns if name in self._known.values()]
        seen = set()
        for name in self.columns:
            if name in seen:
                raise Refusal(f"line {line}: the column {quoted(name)} appears twice; keep one")
            seen.add(name)

    def __iter__(self) -> Iterator[Row]:
        """Without empty rows, or the header again where two files were joined."""
        while True:
            line = self._lines.start_row()
            try:
                cells = next(self._reader, None)
                if cells is None:
                    return
                if (text := "".join(cells)).strip() and cells != self._header:
                    yield Row(line, self._by_column(cells, text))
            except csv.Error:
                self._lines.take_back_all_but_the_first()  # An open quote swallowed them.
                yield Row(line, {}, _BAD_QUOTE)
            except ValueError as error:
                yield Row(line, {}, str(error))

    def _find_header(self) -> tuple[int, str]:
        """The lines above it, and its delimiter. A title may say "Person" too, but no more."""
        head = self._lines.peek(HEADER_WITHIN_LINES)
        if not "".join(head).strip():
            raise Refusal("the file is empty")
        if self._is_misread_utf8(head[0]):
            raise Refusal(f"the file {_IS_UTF8}")
        named = _NAMED_DELIMITER.fullmatch(head[0])
        best, found = (0, 0), None
        for above in range(len(head)):
            for delimiter in named[1] if named else _DELIMITERS:
                columns = self._columns(_first_row(islice(head, above, None), delimiter))
                fit = (len(set(columns) & set(self._known.values())), len(columns))
                if PERSON in columns and fit > best and (not found or _beats(fit, best)):
                    best, found = fit, (above, delimiter)
        if found:
            return found
        if not is_storable(head[0]):
            raise Refusal(f"the file {_OTHER_ENCODING}")
        raise Refusal(
            f"no header in the first {HEADER_WITHIN_LINES} lines has a column named {PERSON}; "
            "give that name to the column of ids, and part cells by commas, semicolons or tabs"
        )

    def _columns(self, header: list[str]) -> list[str]:
        names = [self._known.get(plain_name(cell), cell.strip()) for cell in header]
        while names and not names[-1]:
            names.pop()
        for place, name in enumerate(names):
            meant = self._stand_ins.get(plain_name(name))
            names[place] = meant if meant and meant not in names else name or f"column {place + 1}"
        return names

    def _by_column(self, cells: list[str], text: str) -> dict[str, str]:
        """Raises ValueError with a cause."""
        if self._is_misread_utf8(" ".join(cells)):
            raise ValueError(_IS_UTF8)
        if not is_storable(text):
            raise ValueError("holds a NUL character" if "\0" in text else _OTHER_ENCODING)
        width = len(self.columns)
        if len(cells) != width:
            if "".join(cells[width:]).strip():
                raise ValueError(
                    f"has more cells than the header's {width}; "
                    "put quotes around a cell that holds the delimiter"
                )
            if len(cells) == 1:
                raise ValueError(f"has one cell, where the header has {width}")
            cells = cells[:width] + [""] * (width - len(cells))
        row = dict(zip(self.columns, cells, strict=True))
        for name in self._trimmed:
            row[name] = row[name].strip()
        if not row[PERSON]:
            raise ValueError(f"{PERSON}: must not be empty")
        for name in _MAY_BE_ROUNDED:
            if _ROUNDED.fullmatch(row.get(name, "")):
                raise ValueError(
                    f"{name}: a spreadsheet rounded it to a form such as 1.2E+10; "
                    "format the column as text, and enter the values again"
                )
        return row

    def _is_misread_utf8(self, text: str) -> bool:
        """Western text with accents is hardly ever valid UTF-8 by chance."""
        if self._encoding not in _WESTERN or text.isascii():
            return False
        try:
            text.encode(self._encoding, "surrogateescape").decode()
        except UnicodeError:
            return False
        return True


def plain_name(header: str) -> str:
    """Equal for `First Name`, `first_name` and `firstName`."""
    return re.sub(r"[\s_-]", "", header).casefold()


def _beats(fit: tuple[int, int], best: tuple[int, int]) -> bool:
    """A later line must know more columns, unless the earlier is a single word."""
    return fit[0] > best[0] or best == (1, 1)


def _first_row(lines: Iterator[str], delimiter: str) -> list[str]:
    try:
        return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return []
