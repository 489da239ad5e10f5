"""A `[types.NAME]` table: a kind of notification, with its channels and its words."""

import re
from functools import cached_property
from types import MappingProxyType
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from notices.channel import INBOX, Channel
from notices.locales import LocaleName, nearest_first, parse_locale
from notices.needs import Needs, needs_of
from notices.people import EVERY_CATEGORY
from notices.settings import ChannelName, Seconds
from notices.templates import compile_template
from notices.terms import Priority, Terms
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


class NoticeType(Wording):
    channels: list[ChannelName] = Field(min_length=1)
    body: Template
    locales: dict[LocaleName, Wording] = Field(default_factory=dict)
    expires_after_seconds: Seconds | None = None
    when_unsure: Literal["wait", "send_again"] = "wait"
    category: Name | None = None
    required: bool | None = None
    sensitive: bool = False
    priority: Annotated[Priority, Field(strict=False)] | None = None

    def terms(self, name: str) -> Terms:
        usual = Priority.URGENT if self.sensitive else Priority.NORMAL
        return Terms(
            type=name,
            category=self.category or name,
            priority=self.priority or usual,
            is_required=self.sensitive if self.required is None else self.required,
            is_sensitive=self.sensitive,
        )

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

    @field_validator("channels")
    @classmethod
    def _each_once(cls, channels: list[Channel]) -> list[Channel]:
        return list(dict.fromkeys(channels))

    @field_validator("locales", mode="before")
    @classmethod
    def _spells_each_one_way(cls, given: Any) -> Any:
        spellings: dict[str, str] = {}
        for name in given if isinstance(given, dict) else ():
            if (first := spellings.setdefault(parse_locale(name), name)) != name:
                raise ValueError(f"{quoted(first)} and {quoted(name)} are one locale; keep one")
        return given

    @model_validator(mode="after")
    def _offers_each_body(self) -> Self:
        for where, wording in self.wordings().items():
            for channel in wording.bodies:
                if channel not in self.channels:
                    cause = f"is never used; add {channel} to channels"
                    raise ValueError(f"{where}bodies.{channel} {cause}")
        return self

    @model_validator(mode="after")
    def _settings_work_together(self) -> Self:
        if self.category == EVERY_CATEGORY:
            raise ValueError(f"category: {EVERY_CATEGORY!r} stands for all; choose another name")
        if self.sensitive and INBOX in self.channels:
            raise ValueError(
                f"sensitive words cannot stay in an inbox; remove {INBOX} from channels"
            )
        if self.sensitive and self.when_unsure != "wait":
            raise ValueError(
                "sensitive words are wiped once they may have gone; remove when_unsure"
            )
        return self

    def wordings(self) -> dict[str, Wording]:
        """Each as it was written, by the beginning of its settings' names."""
        return {"": self} | {f"locales.{name}.": one for name, one in self.locales.items()}
