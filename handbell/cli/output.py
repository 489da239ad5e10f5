"""Prints for people or for programs. Users' text cannot steer the terminal."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import typer

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_COLOURS = {
    **dict.fromkeys(("delivered", "sent", "ok", "passed"), "green"),
    **dict.fromkeys(("ambiguous", "partially_delivered", "warning", "untried"), "yellow"),
    **dict.fromkeys(("failed", "expired", "error"), "red"),
}
_encode = json.JSONEncoder(check_circular=False).encode


def inert(text: object) -> str:
    """Escapes control characters, and any that the terminal's encoding lacks."""
    visible = _CONTROLS.sub(lambda found: repr(found[0])[1:-1], str(text))
    encoding = sys.stdout.encoding or "utf-8"  # Under a progress bar it has none.
    return visible.encode(encoding, "backslashreplace").decode(encoding)


def coloured(word: str, width: int = 0) -> str:
    padded = word.ljust(width)
    return typer.style(padded, fg=_COLOURS[word]) if word in _COLOURS else padded


def print_json(objects: Iterable[Any]) -> None:
    sys.stdout.writelines(_encode(one) + "\n" for one in objects)
    sys.stdout.flush()


def print_one(as_json: bool, fields: dict[str, Any], sentence: str) -> None:
    if as_json:
        print_json([fields])
    else:
        typer.echo(inert(sentence))


def print_table(rows: Iterable[Sequence[object]], headings: Sequence[str] = ()) -> None:
    cells = [["-" if cell is None else inert(cell) for cell in row] for row in rows]
    lines = [[heading.upper() for heading in headings], *cells] if headings else cells
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        typer.echo("  ".join(map(coloured, line, [*widths[:-1], 0])))


def complain(line: str) -> None:
    print(f"handbell: {inert(line)}", file=sys.stderr)
