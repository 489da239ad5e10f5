"""The mail that every sender writes to each row of a CSV file."""

import csv
from collections.abc import Iterator
from html import escape
from pathlib import Path

Row = dict[str, str]

SENDER = "club@example.com"
SUBJECT = "Your membership {number} ends on {due}"
TEXT = """\
Dear {name},

Your membership ends on {due}. Another year costs {fee} euros, and keeps your place in every
course that you have booked.

You can renew at https://example.com/renew/{number} or at the front desk.

Thank you for being with us."""
HTML = "".join(f"<p>{paragraph}</p>\n" for paragraph in TEXT.split("\n\n"))

_COLUMNS = ("person", "name", "email", "number", "due", "fee")


def write_members(file: Path, numbers: range) -> None:
    with file.open("w", newline="") as lines:
        writer = csv.writer(lines)
        writer.writerow(_COLUMNS)
        for n in numbers:
            address, due = f"member{n}@example{n % 100}.com", f"2030-03-{n % 28 + 1:02}"
            writer.writerow((f"m{n}", f"Member {n}", address, n, due, 40 + n % 50))


def members(file: Path) -> Iterator[Row]:
    with file.open(newline="") as lines:
        yield from csv.DictReader(lines)


def html_for(member: Row) -> str:
    return HTML.format_map({name: escape(value) for name, value in member.items()})


def as_template(text: str) -> str:
    """The same words, for Handbell."""
    fields = {column: "{{ " + column + " }}" for column in _COLUMNS}
    return text.format_map(fields | {"name": "{{ recipient.name }}"})
