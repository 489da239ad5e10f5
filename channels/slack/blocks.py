"""Writes a post as a `rich_text` block, whose text Slack shows as it is.

The template's own markup becomes the block's styles and elements. Marks from data stay text.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from channels.slack.literals import BARE_ADDRESS, HIDDEN, own_markup
from channels.slack.markup import unescape
from notices.shorten import MARK

Element = dict[str, Any]

_FENCED = re.compile(r"```\n?(.+?)\n?```", re.DOTALL)
_QUOTE = re.compile(r"(?:>|&gt;) ?")
_LONG_QUOTE = re.compile(r"^(?:>|&gt;){3}\s?", re.MULTILINE)
_CODE_OR_CONTROL = re.compile(r"`(?P<code>[^`\n]+)`|<[^<>]*>")
_STYLED = re.compile(
    r"`(?P<code>[^`\n]+)`"
    r"|(?<![^\W_])(?P<mark>[*_~])(?!\s|(?P=mark))(?P<inner>.+?)(?P=mark)(?![^\W_])"
)
_STYLES = {"*": "bold", "_": "italic", "~": "strike"}
_EMOJI = re.compile(r":([a-z0-9+-][a-z0-9_+'-]{0,99}(?:::skin-tone-[2-6])?):")
# What is an element of its own.
_ATOM = re.compile(
    rf"<(?P<control>[^<>]*)>|(?<![^\W_])(?P<address>{BARE_ADDRESS})"
    r"|(?<![^\W_])(?P<mailbox>[a-zA-Z0-9][\w.+-]{0,63}@(?:[a-zA-Z0-9-]{1,63}\.)+[a-zA-Z]{2,63})"
    rf"|(?<![^\W_])(?<!:)(?P<emoji>(?:{_EMOJI.pattern})+)(?![^\W_])"
)
_MENTIONS = (
    (re.compile(r"@([UW][A-Z0-9]+)"), "user", "user_id"),
    (re.compile(r"#([CGD][A-Z0-9]+)"), "channel", "channel_id"),
    (re.compile(r"!subteam\^([A-Z0-9]+)"), "usergroup", "usergroup_id"),
    (re.compile(r"!(here|channel|everyone)"), "broadcast", "range"),
)
_DATE = re.compile(r"!date\^([0-9]{1,12})\^([^^]+)(?:\^([^^\s]+))?")
_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:\S+")


class _InexpressibleError(Exception):
    """The template uses something that a block has no element for."""


class _Stretch(NamedTuple):
    text: str
    markup: str  # The same, with data's marks hidden.

    def between(self, start: int, end: int | None = None) -> "_Stretch":
        return _Stretch(self.text[start:end], self.markup[start:end])


def rich_text(text: str, literal: str) -> Element | None:
    """None if only the plain text can say what the template does."""
    try:
        sections = list(_sections(_Stretch(text, own_markup(text, literal))))
    except _InexpressibleError:
        return None
    return {"type": "rich_text", "elements": sections} if sections else None


def _sections(post: _Stretch) -> Iterator[Element]:
    at = 0
    for fenced in _FENCED.finditer(post.markup):
        # The line breaks around a fence belong to it.
        start, end = fenced.span()
        if post.text.endswith("\n", at, start):
            start -= 1
        if post.text.startswith("\n", end):
            end += 1
        yield from _paragraphs(post.between(at, start))
        code = _atoms(post.between(*fenced.span(1)), {}, is_code=True)
        yield {"type": "rich_text_preformatted", "elements": list(code)}
        at = end
    yield from _paragraphs(post.between(at))


def _paragraphs(stretch: _Stretch) -> Iterator[Element]:
    for is_quoted, group in groupby(_lines(stretch), key=lambda line: line[0]):
        texts, markups = zip(*(line for _, line in group), strict=True)
        if elements := list(_styled(_Stretch("\n".join(texts), "\n".join(markups)), {})):
            kind = "rich_text_quote" if is_quoted else "rich_text_section"
            yield {"type": kind, "elements": elements}


def _lines(stretch: _Stretch) -> Iterator[tuple[bool, _Stretch]]:
    """Each with whether it is quoted."""
    at = 0
    for line in stretch.markup.split("\n"):
        if rest := _LONG_QUOTE.match(stretch.markup, at):
            yield True, stretch.between(rest.end())
            return
        quote = _QUOTE.match(line)
        yield bool(quote), stretch.between(at + (quote.end() if quote else 0), at + len(line))
        at += len(line) + 1


def _styled(stretch: _Stretch, style: dict[str, bool], url: str | None = None) -> Iterator[Element]:
    """With `url`, the stretch is that link's label."""

    def unstyled(part: _Stretch, style: dict[str, bool]) -> Iterator[Element]:
        if url is None:
            yield from _atoms(part, style, is_code="code" in style)
        elif part.text:
            yield _with(style, type="link", url=url, text=unescape(part.text))

    at = 0
    for found in _STYLED.finditer(_live_marks(stretch)):
        yield from unstyled(stretch.between(at, found.start()), style)
        if found["code"]:
            yield from unstyled(stretch.between(*found.span("code")), style | {"code": True})
        else:
            inner = stretch.between(*found.span("inner"))
            yield from _styled(inner, style | {_STYLES[found["mark"]]: True}, url)
        at = found.end()
    yield from unstyled(stretch.between(at), style)


def _live_marks(stretch: _Stretch) -> str:
    """The markup, without the marks that stand inside code, an address or an emoji's name."""
    markup = list(stretch.markup)
    spans = [atom.span() for atom in _ATOM.finditer(stretch.text)]
    spans += [one.span("code") for one in _CODE_OR_CONTROL.finditer(stretch.markup) if one["code"]]
    for start, end in spans:
        markup[start:end] = HIDDEN * (end - start)
    return "".join(markup)


def _atoms(stretch: _Stretch, style: dict[str, bool], is_code: bool) -> Iterator[Element]:
    at = 0
    for atom in _ATOM.finditer(stretch.text):
        is_cut_short = atom["address"] and stretch.text.startswith(MARK, atom.end())
        if is_cut_short or (is_code and atom["emoji"]):
            continue
        if before := stretch.text[at : atom.start()]:
            yield _with(style, type="text", text=unescape(before))
        at = atom.end()
        if atom["emoji"]:
            yield from ({"type": "emoji", "name": name} for name in _EMOJI.findall(atom[0]))
        elif atom["mailbox"]:
            yield _with(style, type="link", url=f"mailto:{atom[0]}", text=atom[0])
        elif atom["address"]:
            while stretch.text.startswith(("_", "~"), at) and stretch.markup[at] == HIDDEN:
                at += 1  # A token may end in one.
            shown = _without_closing_brackets(stretch.text[atom.start() : at])
            at = atom.start() + len(shown)
            url = shown if shown[0] in "hH" else f"http://{shown}"
            yield _with(style, type="link", url=unescape(url), text=unescape(shown))
        else:
            yield from _control(stretch.between(*atom.span("control")), style, is_code)
    if rest := stretch.text[at:]:
        yield _with(style, type="text", text=unescape(rest))


def _without_closing_brackets(address: str) -> str:
    """Those that close what was opened before the address are no part of it."""
    for opening, closing in ("()", "[]", "{}"):
        unopened = max(address.count(closing) - address.count(opening), 0)
        address = address[: max(len(address.rstrip(closing)), len(address) - unopened)]
    return address


def _control(inside: _Stretch, style: dict[str, bool], is_code: bool) -> Iterator[Element]:
    """What the template wrote between `<` and `>`."""
    written, _, label = inside.text.partition("|")
    target = unescape(written)
    if _URL.fullmatch(target):
        if label and not is_code:
            yield from _styled(inside.between(len(written) + 1), style, target)
        else:
            yield _with(style, type="link", url=target, text=unescape(label))
    elif is_code:
        raise _InexpressibleError
    elif date := _DATE.fullmatch(target):
        when = {"timestamp": int(date[1]), "format": date[2], "url": date[3]}
        yield _with(style, type="date", **when, fallback=unescape(label))
    else:
        yield _mention(target, style)


def _mention(target: str, style: dict[str, bool]) -> Element:
    for pattern, kind, field in _MENTIONS:
        if found := pattern.fullmatch(target):
            return _with(style, type=kind, **{field: found[1]})
    raise _InexpressibleError


def _with(style: dict[str, bool], **fields: Any) -> Element:
    """Slack refuses a field that is empty."""
    element = {name: value for name, value in fields.items() if value not in (None, "")}
    return element | {"style": style} if style else element
