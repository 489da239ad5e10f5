"""Writes header lines, in ASCII and folded.

The `email` package's own folding changes long subjects, splits long names into two addresses and
decodes text that looks like an encoded word, in ways that differ between versions of Python.
"""

import re
from base64 import b64encode
from collections.abc import Iterator
from urllib.parse import quote

MAX_LINE = 998
FOLD = "\r\n "

_HEADER_NAME = re.compile("[!-9;-~]+")
_USUAL_LINE = 76
_SUBJECT_WORD_BYTES = 39  # Encoded, it fits on a usual line with the header's name.
_NAME_WORD_BYTES = 720  # Encoded, it fits on the longest line.
_FILENAME_PIECE_BYTES = 18


def verbatim(name: str, value: str) -> str:
    line = f"{name}: {value}"
    if not _HEADER_NAME.fullmatch(name) or not _is_printable(value) or len(line) > MAX_LINE:
        raise ValueError(f"the header {name!r} must be one line of ASCII, up to {MAX_LINE} long")
    return line


def subject(text: str) -> str:
    words = text.split(" ")
    if not _reads_as_written(text) or not all(0 < len(word) <= 66 for word in words):
        return f"Subject: {_encoded_words(text, _SUBJECT_WORD_BYTES)}"
    lines = ["Subject:"]
    for word in words:
        if len(lines[-1]) + 1 + len(word) > _USUAL_LINE:
            lines.append("")
        lines[-1] += f" {word}"
    return "\r\n".join(lines)


def mailbox(header: str, name: str | None, address: str) -> str:
    bare = verbatim(header, address)
    if not name:
        return bare
    phrase = '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'
    if not _reads_as_written(name) or len(phrase) > _NAME_WORD_BYTES:
        # Parsers disagree on whether a space parts two encoded words of a name, but all read one
        # word that is longer than RFC 2047's 75 characters.
        phrase = _encoded_words(name, _NAME_WORD_BYTES)
    space = " " if len(f"{bare} {phrase}<>") <= _USUAL_LINE else FOLD
    return f"{header}: {phrase}{space}<{address}>"


def one_click_unsubscribe(url: str) -> list[str]:
    """RFC 8058's two headers. The address is folded only where no line could hold it.

    Readers ignore white space between the brackets (RFC 2369).
    """
    line = f"List-Unsubscribe: <{url}>"
    if not _is_printable(line):
        raise ValueError("an unsubscribe link must be one line of ASCII")
    width = MAX_LINE - 1
    return [
        FOLD.join(line[start : start + width] for start in range(0, len(line), width)),
        "List-Unsubscribe-Post: List-Unsubscribe=One-Click",
    ]


def disposition(filename: str) -> str:
    """A name that cannot stand in quotes is written as RFC 2231 says."""
    if _reads_as_written(filename) and len(filename) <= 200 and not re.search(r'["\\]', filename):
        parameters = [f'filename="{filename}"']
    else:
        pieces = [quote(piece, safe="") for piece in _pieces(filename, _FILENAME_PIECE_BYTES)]
        pieces[0] = f"utf-8''{pieces[0]}"
        parameters = [f"filename*{number}*={piece}" for number, piece in enumerate(pieces)]
    return f";{FOLD}".join(["Content-Disposition: attachment", *parameters])


def _is_printable(text: str) -> bool:
    return text.isascii() and text.isprintable()


def _reads_as_written(text: str) -> bool:
    return _is_printable(text) and "=?" not in text


def _encoded_words(text: str, size: int) -> str:
    return FOLD.join(f"=?utf-8?b?{b64encode(piece).decode()}?=" for piece in _pieces(text, size))


def _pieces(text: str, size: int) -> Iterator[bytes]:
    """The text's UTF-8, cut between characters."""
    encoded, start = text.encode(), 0
    while start < len(encoded):
        piece = encoded[start : start + size].decode(errors="ignore").encode()
        start += len(piece)
        yield piece
