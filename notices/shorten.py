"""Fits text to a channel without breaking a character, an escape or a link."""

MARK = "…"

# A bare address keeps the space after it, or the mark would become part of the link.
LINKS = r"(?i:https?)://[^\s<>]+\s?"


def utf16_units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def shorten(text: str, max_units: int, max_bytes: int, wholes: str = LINKS) -> str:
    """Lengths are in UTF-16 units, the stricter way that providers count, and in UTF-8 bytes.

    `wholes` is a pattern for what must not be cut in two.
    """
    if utf16_units(text) <= max_units and len(text.encode()) <= max_bytes:
        return text
    import regex  # Slow to import, and seldom needed.

    units, size, ends = utf16_units(MARK), len(MARK.encode()), {0}
    # `\X` is one character as a reader sees it, such as a joined emoji.
    for character in regex.finditer(r"\X", text):
        units += utf16_units(character[0])
        size += len(character[0].encode())
        if units > max_units or size > max_bytes:
            break
        ends.add(character.end())
    last = max(ends)
    for whole in regex.finditer(wholes, text):
        if whole.start() >= last:
            break
        ends.difference_update(range(whole.start() + 1, whole.end()))
    return text[: max(ends)] + MARK
