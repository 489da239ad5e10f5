"""Puts data into a type's own HTML, each value as suits the place where it was printed.

The template's markup is read as a browser reads it, with a slot in each value's place. No value
can change how the markup around it is read.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from html import escape, unescape

from notices.errors import Refusal
from notices.links import encoded, full_address
from notices.printout import Rendered

# Finished markup, or what makes some of the next values.
_Step = str | Callable[[Iterator[str]], str]

_LONGEST_REMEMBERED = 64 * 1024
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
    markup, values = _SLOT.join(rendered.parts[::2]), iter(rendered.parts[1::2])
    steps = _remembered_steps(markup) if len(markup) <= _LONGEST_REMEMBERED else _steps(markup)
    return "".join([step if isinstance(step, str) else step(values) for step in steps]).strip()


@lru_cache(maxsize=128)
def _remembered_steps(markup: str) -> tuple[_Step, ...]:
    """Reading is slow, and most of a request's recipients have the same markup."""
    return tuple(_steps(markup))


def _steps(markup: str, pattern: re.Pattern[str] = _IN_DOCUMENT) -> Iterator[_Step]:
    return _around_slots(markup, pattern, _piece) if _SLOT in markup else iter([markup])


def _around_slots(
    markup: str, pattern: re.Pattern[str], read: Callable[[re.Match[str]], Iterator[_Step]]
) -> Iterator[_Step]:
    """Has each match that holds a slot read. All else stays as it is."""
    at = 0
    for found in pattern.finditer(markup):
        if _SLOT in found[0]:
            yield markup[at : found.start()]
            yield from read(found)
            at = found.end()
    yield markup[at:]


def _piece(found: re.Match[str]) -> Iterator[_Step]:
    if found.lastgroup == "comment":  # Outlook reads the markup in its conditional comments.
        yield "<!--"
        yield from _steps(found["comment"], _IN_COMMENT)
    elif not found["tag"]:  # With the value, a `<` or `&` before it would make markup.
        yield escape(found[0].removesuffix(_SLOT))
        yield _as_text
    else:
        tag = found["tag"].lower()
        if _SLOT in tag:
            raise Refusal(_IN_A_NAME, field="type")
        yield f"<{found['tag']}"
        yield from _around_slots(found["attributes"], _ATTRIBUTE, partial(_attribute, tag))
        yield found["end"]
        if found["content"]:
            yield partial(_fill, found["content"], _in_style if tag == "style" else _left_out)


def _attribute(tag: str, found: re.Match[str]) -> Iterator[_Step]:
    name = found["name"].lower()
    if _SLOT in name:
        raise Refusal(_IN_A_NAME, field="type")
    written = _without_entities(found["double"] or found["single"] or found["bare"])
    if name.startswith("on") or name in _CLOSED_ATTRIBUTES or tag in _CLOSED_TAGS:
        yield partial(_fill, _SLOT * written.count(_SLOT), _left_out)
    elif name in _ADDRESS_ATTRIBUTES:
        yield partial(_address_attribute, found["name"], written)
    else:
        convert = _in_style if name == "style" else str
        yield partial(_other_attribute, found["name"], written, convert)


def _address_attribute(name: str, written: str, values: Iterator[str]) -> str:
    if written.startswith(("#", "tel:")):
        address: str | None = encoded(_fill(written, str.strip, values).strip())
    else:
        address = full_address(_fill(written, str, values))
    return f'{name}="{escape(address)}"' if address and address != "tel:" else ""


def _other_attribute(
    name: str, written: str, convert: Callable[[str], str], values: Iterator[str]
) -> str:
    return f'{name}="{escape(_fill(written, convert, values))}"'


def _as_text(values: Iterator[str]) -> str:
    return escape(next(values))


def _fill(written: str, convert: Callable[[str], str], values: Iterator[str]) -> str:
    first, *others = written.split(_SLOT)
    return first + "".join([convert(next(values)) + other for other in others])


def _without_entities(written: str) -> str:
    """In an attribute only a whole entity counts, so `?a=1&copy=2` stays as it is."""
    return re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), written)


def _in_style(value: str) -> str:
    return value if _STYLE_VALUE.fullmatch(value) else ""


def _left_out(_: str) -> str:
    return ""
