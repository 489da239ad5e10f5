"""Where a text may be cut: never inside a character or an escape, nor in the path of a link."""

import re
from bisect import bisect_left
from typing import NamedTuple

MARK = "…"

# It ends where JSON, markup or a sentence without spaces goes on.
LINKS = re.compile(
    r"[hH][tT][tT][pP][sS]?://"
    r"(?:[^\s<>\"'`\\&\u3000-\u303f\uff00-\uff0f]+|'(?=\w)|&(?![lg]t;))+"
)
HOST = re.compile(r"https?://[^/?#|>]{1,255}(?=[/?#])", re.IGNORECASE)

_LONGEST_CHARACTER = 32  # In code points. A joined emoji has up to ten.
_LONGEST_ESCAPE = 5
_FLAG_LETTERS = "".join(map(chr, range(0x1F1E6, 0x1F200)))


class Limit(NamedTuple):
    """What a channel has room for, and how its text is written."""

    units: int  # Of UTF-16, the stricter way that providers count.
    size: int  # In bytes of UTF-8.
    mark: str = MARK
    links: re.Pattern[str] = LINKS  # One that has a label matches it with the group `label`.
    escapes: re.Pattern[str] | None = None

    def holds(self, text: str) -> bool:
        if text.isascii():
            return len(text) <= min(self.units, self.size)
        return utf16_units(text) <= self.units and len(text.encode()) <= self.size

    def after(self, text: str) -> "Limit":
        """The room that this text leaves."""
        return self._replace(
            units=self.units - utf16_units(text), size=self.size - len(text.encode())
        )


def utf16_units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def shorten(text: str, limit: Limit) -> str:
    """Cuts off the end, whoever wrote it."""
    return text if limit.holds(text) else text[: longest_start(text, limit)] + limit.mark


def longest_start(text: str, limit: Limit) -> int:
    """The length of what can be kept before the mark."""
    room = limit.after(limit.mark)
    start = text[: room.units].encode("utf-16-le")[: 2 * room.units].decode("utf-16-le", "ignore")
    at = len(start.encode()[: room.size].decode(errors="ignore"))
    at = between_characters(text, at, limit)
    links = links_in(text[: at + len("https://x")], limit)  # Enough to know one by.
    return between_characters(text, outside_links(at, links), limit)


def links_in(text: str, limit: Limit) -> list[re.Match[str]]:
    might_have_one = "://" in text or "<" in text
    return list(limit.links.finditer(text)) if might_have_one else []


def outside_links(at: int, links: list[re.Match[str]]) -> int:
    """Moves a cut back to the link's host. Cut later, it would look whole and lead elsewhere."""
    earlier = bisect_left(links, at, key=re.Match.start)
    if not earlier:
        return at
    link = links[earlier - 1]
    # Straight after a bare address, the mark would become part of it.
    if at > link.end() or (at == link.end() and link.string[at - 1] == ">"):
        return at
    host = HOST.match(link.string, link.start(), link.end())
    return host.end() if host and host.end() <= at else link.start()


def between_characters(text: str, at: int, limit: Limit) -> int:
    """Moves a cut back until it parts no escape, and nothing that a reader sees as one sign."""
    at = _start_of_character(text, at)
    if limit.escapes:
        nearby = max(at - _LONGEST_ESCAPE + 1, 0)
        for escape in limit.escapes.finditer(text, nearby, at + _LONGEST_ESCAPE - 1):
            if escape.start() < at < escape.end():
                return _start_of_character(text, escape.start())
    return at


def _start_of_character(text: str, at: int) -> int:
    around = text[max(at - 1, 0) : at + 1]
    if len(around) < 2 or (around.isascii() and around != "\r\n"):
        return at
    import regex  # Slow to import, and seldom needed.

    start = max(at - _LONGEST_CHARACTER, 0)
    # A flag is two letters, so in a row of flags the reading must begin at an even one.
    start -= (start - len(text[:start].rstrip(_FLAG_LETTERS))) % 2
    return at + 1 - len(regex.findall(r"\X", text[start : at + 1])[-1])
