"""Puts data into a type's own HTML, each value as suits the place where it was printed.

The template's markup is read as a browser reads it, with a slot in each value's place. No value
can change how the markup around it is read.
"""

import re
from collections.abc import Callable
from html import escape, unescape

from notices.errors import Refusal
from notices.links import full_address
from notices.templates import Rendered

_SLOT = "\0"
_SPACE = r"\t\n\f\r "
# Each pattern matches whatever follows its beginning, closed or not, so nothing is read twice.
_ATTRIBUTE = re.compile(
    rf"""(?P<name>[^{_SPACE}/>][^{_SPACE}/>=]*)
    (?:[{_SPACE}]*=[{_SPACE}]*(?:"(?P<double>[^"]*)"?|'(?P<single>[^']*)'?|(?P<bare>[^{_SPACE}>]*)))?
    """,
    re.VERBOSE,
)
_TAG_OR_SLOT = rf"""
    <(?P<tag>(?P<code>script|style)(?=[{_SPACE}/>])|/?[a-z][^{_SPACE}/>]*)
    (?P<attributes>(?:[{_SPACE}/]+|{_ATTRIBUTE.pattern})*)(?P<end>>?)
    (?P<content>(?(code).*?(?=</(?P=code)[{_SPACE}/>]|\Z)))
    |(?:<[/!?]?|&\#?\w*)?\x00
"""
_FLAGS = re.VERBOSE | re.DOTALL | re.IGNORECASE | re.ASCII
_IN_DOCUMENT = re.compile(r"<!--(?!-?>)(?P<comment>.*?)(?=--!?>|\Z)|" + _TAG_OR_SLOT, _FLAGS)
_IN_COMMENT = re.compile(_TAG_OR_SLOT, _FLAGS)

_ADDRESS_ATTRIBUTES = {
    *("action", "background", "cite", "codebase", "data", "dynsrc", "formaction", "href"),
    *("longdesc", "lowsrc", "manifest", "poster", "src", "usemap", "xlink:href"),
}
# These hold a document or a list of addresses, or can redirect the page or its links.
_CLOSED_ATTRIBUTES = {"imagesrcset", "ping", "srcdoc", "srcset"}
_CLOSED_TAGS = {"animate", "base", "meta", "script", "set"}
# Such as a colour, a length or a font's name.
_STYLE_VALUE = re.compile(r"[\w #%.,+-]*|(?:rgb|hsl)a?\([\d %.,/]*\)")
_IN_A_NAME = (
    "type: its html prints a value in the name of a tag or an attribute; "
    "choose between names with {% if %}"
)


def html_of(rendered: Rendered) -> str:
    markup, values = _SLOT.join(rendered.parts[::2]), rendered.parts[1::2]
    return _IN_DOCUMENT.sub(_Filler(values).piece, markup).strip()


class _Filler:
    """Fills the slots in their order."""

    def __init__(self, values: list[str]) -> None:
        self._values = iter(values)

    def piece(self, found: re.Match[str]) -> str:
        if _SLOT not in found[0]:
            return found[0]
        if found.lastgroup == "comment":  # Outlook reads the markup in its conditional comments.
            return "<!--" + _IN_COMMENT.sub(self.piece, found["comment"])
        if not found["tag"]:  # With the value, a `<` or `&` before it would make markup.
            return self._fill(escape(found[0]), escape)
        tag = found["tag"].lower()
        if _SLOT in tag:
            raise Refusal(_IN_A_NAME)
        attributes = _ATTRIBUTE.sub(lambda one: self._attribute(tag, one), found["attributes"])
        content = self._fill(found["content"], _in_style if tag == "style" else _left_out)
        return f"<{found['tag']}{attributes}{found['end']}{content}"

    def _attribute(self, tag: str, found: re.Match[str]) -> str:
        if _SLOT not in found[0]:
            return found[0]
        name = found["name"].lower()
        if _SLOT in name:
            raise Refusal(_IN_A_NAME)
        written = _without_entities(found["double"] or found["single"] or found["bare"])
        value = self._fill(written, _in_style if name == "style" else str)
        if name.startswith("on") or name in _CLOSED_ATTRIBUTES or tag in _CLOSED_TAGS:
            return ""
        if name in _ADDRESS_ATTRIBUTES and not written.startswith(("#", "tel:")):
            value = full_address(value) or ""
            if not value:
                return ""
        return f'{found["name"]}="{escape(value)}"'

    def _fill(self, written: str, convert: Callable[[str], str]) -> str:
        first, *others = written.split(_SLOT)
        return first + "".join(convert(next(self._values)) + other for other in others)


def _without_entities(written: str) -> str:
    """In an attribute only a whole entity counts, so `?a=1&copy=2` stays as it is."""
    return re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), written)


def _in_style(value: str) -> str:
    return value if _STYLE_VALUE.fullmatch(value) else ""


def _left_out(_: str) -> str:
    return ""
