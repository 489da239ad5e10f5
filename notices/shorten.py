"""Fits text to a channel without breaking a character, an escape or a link."""

MARK = "…"

# What must stay whole. `\X` is one character as a reader sees it, such as a joined emoji.
_PLAIN_UNIT = r"(?i:https?)://[^\s<>]+|\X"
_SLACK_UNIT = rf"(?:<[^<>]*>|&(?:amp|lt|gt);)[\p{{M}}\u200d]*|{_PLAIN_UNIT}"


def utf16_units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def shorten(text: str, max_units: int, max_bytes: int, slack: bool = False) -> str:
    """Lengths are in UTF-16 units, the stricter way that providers count, and in UTF-8 bytes."""
    if utf16_units(text) <= max_units and len(text.encode()) <= max_bytes:
        return text
    import regex  # Slow to import, and seldom needed.

    units, size, end = utf16_units(MARK), len(MARK.encode()), 0
    for unit in regex.finditer(_SLACK_UNIT if slack else _PLAIN_UNIT, text):
        units += utf16_units(unit[0])
        size += len(unit[0].encode())
        if units > max_units or size > max_bytes:
            break
        end = unit.end()
    return text[:end] + MARK
