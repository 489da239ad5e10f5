"""The templates of a type or of its digest, in each of their locales."""

import re
from functools import cached_property
from types import MappingProxyType
from typing import Annotated, Any

from pydantic import AfterValidator, Field, field_validator

from notices.channel import Channel
from notices.locales import LocaleName, nearest_first, parse_locale
from notices.needs import Needs, needs_of
from notices.settings import ChannelName
from notices.templates import compile_template
from notices.validation import Name, Strict, quoted

_TEMPLATES = ("title", "body", "url", "html", "from_name", "reply_to", "footer")


def _template(source: str) -> str:
    compile_template(source, is_html=False)
    return source


def _html_template(source: str) -> str:
    if re.fullmatch(r"[\w./\\ -]+\.(html?|j2|jinja2?)", source.strip(), re.IGNORECASE):
        raise ValueError("must be the HTML itself; to name a file, use html_file")
    compile_template(source, is_html=True)
    return source


Template = Annotated[str, AfterValidator(_template)]
HtmlTemplate = Annotated[str, AfterValidator(_html_template)]


class Wording(Strict):
    """The templates of a type, or those of them that differ in one locale."""

    meant_by = MappingProxyType({"subject": "title"})

    title: Template | None = None
    body: Template | None = None
    bodies: dict[ChannelName, Template] = Field(default_factory=dict)
    url: Template | None = None
    html: HtmlTemplate | None = None
    html_file: Name | None = None  # Its text is put in `html` when the config is read.
    from_name: Template | None = None
    reply_to: Template | None = None
    footer: Template | None = None
    label: Name | None = None  # What the preferences page calls it.

    def body_for(self, channel: Channel) -> str | None:
        return self.bodies.get(channel, self.body)

    def templates(self) -> dict[str, str]:
        """By their settings' names."""
        given = {name: getattr(self, name) for name in _TEMPLATES}
        given |= {f"bodies.{channel}": source for channel, source in self.bodies.items()}
        return {name: source for name, source in given.items() if source}

    @cached_property
    def needs(self) -> Needs:
        return needs_of(*self.templates().values())


class Translated(Wording):
    body: Template
    locales: dict[LocaleName, Wording] = Field(default_factory=dict)

    def locales_for(self, locale: str) -> tuple[str, ...]:
        """Those of its own that suit a reader, the nearest first."""
        if not self.locales:
            return ()
        return tuple(one for one in nearest_first(locale) if one in self.locales)

    def wording_in(self, locales: tuple[str, ...]) -> Wording:
        """What each locale leaves out comes from the next, and at last from the type itself."""
        if not locales:
            return self
        chosen: dict[str, Any] = {}
        bodies: dict[Channel, str] = {}
        for wording in [self, *(self.locales[locale] for locale in reversed(locales))]:
            given = {name: getattr(wording, name) for name in Wording.model_fields}
            chosen |= {name: value for name, value in given.items() if value is not None}
            bodies |= wording.bodies
        chosen["bodies"] = bodies
        return Wording.model_construct(**chosen)

    def wordings(self) -> dict[str, Wording]:
        """Each as it was written, by the beginning of its settings' names."""
        return {"": self} | {f"locales.{name}.": one for name, one in self.locales.items()}

    @field_validator("locales", mode="before")
    @classmethod
    def _spells_each_one_way(cls, given: Any) -> Any:
        spellings: dict[str, str] = {}
        for name in given if isinstance(given, dict) else ():
            if (first := spellings.setdefault(parse_locale(name), name)) != name:
                raise ValueError(f"{quoted(first)} and {quoted(name)} are one locale; keep one")
        return given
