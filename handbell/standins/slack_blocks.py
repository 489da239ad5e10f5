"""What Slack asks of a post's blocks. Of a block's inside, only `rich_text` is known here."""

from typing import Any

MOST_BLOCKS = 50
MOST_CHARACTERS = 13_200  # Slack documents no total. Its users have met one near this.
LONGEST_URL = 3000

# Each element, with the fields that it cannot do without.
_ELEMENTS: dict[str, dict[str, type]] = {
    "text": {"text": str},
    "link": {"url": str},
    "emoji": {"name": str},
    "user": {"user_id": str},
    "channel": {"channel_id": str},
    "usergroup": {"usergroup_id": str},
    "broadcast": {"range": str},
    "date": {"timestamp": int, "format": str},
}
_SECTIONS = {
    "rich_text_section": set(_ELEMENTS),
    "rich_text_quote": set(_ELEMENTS),
    "rich_text_preformatted": {"text", "link"},
}
_STYLES = {"bold", "italic", "strike", "code"}


def error_in(blocks: Any) -> str | None:
    """Slack's code for what is wrong with them."""
    if not isinstance(blocks, list) or not all(isinstance(block, dict) for block in blocks):
        return "invalid_blocks_format"
    rich = [block for block in blocks if block.get("type") == "rich_text"]
    if len(blocks) > MOST_BLOCKS or not all(map(_is_rich_text, rich)):
        return "invalid_blocks"
    characters = sum(
        len(element.get("text") or element.get("url", ""))
        for block in rich
        for section in block["elements"]
        for element in section["elements"]
    )
    return "msg_blocks_too_long" if characters > MOST_CHARACTERS else None


def _is_rich_text(block: dict[str, Any]) -> bool:
    match block:
        case {"elements": [_, *_] as sections}:
            return all(map(_is_section, sections))
    return False


def _is_section(section: Any) -> bool:
    match section:
        case {"type": str(kind), "elements": [_, *_] as elements} if kind in _SECTIONS:
            return all(_is_element(element, _SECTIONS[kind]) for element in elements)
    return False


def _is_element(element: Any, allowed: set[str]) -> bool:
    match element:
        case {"type": str(kind)} if kind in allowed:
            style = element.get("style", {})
            return (
                all(isinstance(element.get(name), sort) for name, sort in _ELEMENTS[kind].items())
                and all(isinstance(element.get(name, ""), str) for name in ("text", "url"))
                and "" not in element.values()
                and len(element.get("url", "")) <= LONGEST_URL
                and isinstance(style, dict)
                and style.keys() <= _STYLES
            )
    return False
