"""A `[types.NAME]` table: a kind of notification, with its channels and its words."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from notices.channel import INBOX, Channel
from notices.digest import Digest
from notices.people import EVERY_CATEGORY
from notices.settings import ChannelName, Seconds
from notices.terms import Priority, Terms
from notices.validation import Name
from notices.wording import Translated, Wording


class NoticeType(Translated):
    channels: list[ChannelName] = Field(min_length=1)
    expires_after_seconds: Seconds | None = None
    when_unsure: Literal["wait", "send_again"] = "wait"
    category: Name | None = None
    required: bool | None = None
    sensitive: bool = False
    priority: Annotated[Priority, Field(strict=False)] | None = None
    unless_read_within_seconds: dict[ChannelName, Seconds] = Field(default_factory=dict)
    digest: Digest | None = None

    def terms(self, name: str, is_in_batch: bool = False) -> Terms:
        usual = Priority.BULK if is_in_batch else Priority.NORMAL
        return Terms(
            type=name,
            category=self.category or name,
            priority=self.priority or (Priority.URGENT if self.sensitive else usual),
            is_required=self.sensitive if self.required is None else self.required,
            is_sensitive=self.sensitive,
        )

    def wordings(self) -> dict[str, Wording]:
        """With its digest's."""
        of_digest = self.digest.wordings() if self.digest else {}
        return super().wordings() | {f"digest.{where}": one for where, one in of_digest.items()}

    @field_validator("channels")
    @classmethod
    def _each_once(cls, channels: list[Channel]) -> list[Channel]:
        return list(dict.fromkeys(channels))

    @field_validator("unless_read_within_seconds", mode="before")
    @classmethod
    def _is_by_channel(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError("must give the seconds for each channel, such as { email = 600 }")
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

    @model_validator(mode="after")
    def _can_be_digested(self) -> Self:
        if self.digest and self.sensitive:
            raise ValueError("sensitive words cannot be kept for a digest; remove digest")
        if self.digest and self.channels == [INBOX]:
            raise ValueError(f"digest is never used, as the {INBOX} shows each notice at once")
        if self.digest and any(INBOX in one.bodies for one in self.digest.wordings().values()):
            raise ValueError(f"digest: bodies.{INBOX} is never used, as it shows each notice")
        return self

    @model_validator(mode="after")
    def _can_fall_back(self) -> Self:
        for channel, seconds in self.unless_read_within_seconds.items():
            setting = f"unless_read_within_seconds.{channel}"
            if channel is INBOX:
                raise ValueError(f"{setting}: that is where it is read; name another channel")
            if channel not in self.channels:
                raise ValueError(f"{setting} is never used; add {channel} to channels")
            if INBOX not in self.channels:
                raise ValueError(f"{setting} needs an inbox to be read in; add {INBOX} to channels")
            if self.expires_after_seconds and self.expires_after_seconds <= seconds:
                raise ValueError(f"{setting} must be less than expires_after_seconds")
        return self
