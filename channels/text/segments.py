"""How many segments an SMS is billed as. One character outside GSM-7 makes all of it UCS-2."""

import re

from notices.words import Words

_BASIC = (
    "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?"
    "¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà"
)
_EXTENSION = "\f^{}\\[~]|€"  # Each is sent as an escape and a code.
GSM_ALPHABET = frozenset(_BASIC + _EXTENSION)

_OUTSIDE_GSM = re.compile(f"[^{re.escape(_BASIC + _EXTENSION)}]")
_ESCAPED = re.compile(f"[{re.escape(_EXTENSION)}]")
_SURROGATE_PAIR = re.compile("[\U00010000-\U0010ffff]")
_PAIR = "\x1b?"  # Stands for a character that takes two places.


def ucs2_character(text: str) -> str | None:
    """The first that GSM-7 lacks."""
    found = _OUTSIDE_GSM.search(text)
    return found[0] if found else None


def count(text: str) -> int:
    # A message in several segments gives up some of each to a header.
    if ucs2_character(text):
        places, alone, each = _SURROGATE_PAIR.sub(_PAIR, text.replace(_PAIR[0], "?")), 70, 67
    else:
        places, alone, each = _ESCAPED.sub(_PAIR, text), 160, 153
    if len(places) <= alone:
        return 1
    segments = end = 0
    while end < len(places):
        segments += 1
        end += each
        if places.startswith(_PAIR, end - 1):  # Both halves go in the next segment.
            end -= 1
    return segments


def remark(words: Words) -> str:
    segments = count(words.body)
    billed = "1 segment" if segments == 1 else f"{segments} segments"
    character = ucs2_character(words.body)
    if not character:
        return billed
    code = f"U+{ord(character):04X}"
    name = f"{character} ({code})" if character.isprintable() else code
    return f"{billed}; {name} forces UCS-2"


def details(words: Words) -> dict[str, str | int | None]:
    return {"segments": count(words.body), "ucs2_character": ucs2_character(words.body)}
