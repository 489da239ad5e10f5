"""Notes which of a post's formatting marks came from data, since Slack has no escape for them.

The note is a number in hexadecimal. Its lowest bit is set if the post's first mark came from
data, its next bit if the second did, and so on.
"""

import re

from notices.printout import Rendered

HIDDEN = "\0"
# What Slack makes a link of. Punctuation at its end is left to the sentence.
BARE_ADDRESS = (
    r"(?i:https?://|www\.)(?:[^\s<>\"`|&…\u3000-\u303f\uff00-\uff0f]|&amp;)+(?<![*_~.,;:!?'])"
)

_FORMATTING = re.compile(r"[*_~`]")
_MARK = re.compile(r"[*_~`]|&gt;")  # The last begins a quote.
# Where Slack formats nothing: in an address, and with an underscore inside a word.
_INERT = re.compile(rf"<[^<>|]*|{BARE_ADDRESS}|_(?<=[a-zA-Z0-9]_)(?=[a-zA-Z0-9])")


def note(message: Rendered) -> str | None:
    """None if the post reads as it should without a block."""
    if not _FORMATTING.search("".join(message.parts[1::2])):
        return None
    bits = "".join(
        ("1" if place % 2 and place not in message.formatting else "0") * len(_MARK.findall(part))
        for place, part in enumerate(message.parts)
    )
    literal = f"{int(bits[::-1], 2):x}"
    live = _INERT.sub(lambda inert: HIDDEN * len(inert[0]), message.plain)
    own = own_markup(message.plain, literal)
    could_format = any(own[mark.start()] == HIDDEN for mark in _FORMATTING.finditer(live))
    return literal if could_format else None


def own_markup(text: str, literal: str) -> str:
    """The text with data's marks hidden, and all else in its place."""
    bits = reversed(f"{int(literal, 16):b}")
    return _MARK.sub(lambda mark: HIDDEN * len(mark[0]) if next(bits, "") == "1" else mark[0], text)
