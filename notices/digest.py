"""A `[types.NAME.digest]` table: when a recipient's notices are gathered, and in what words."""

import json
from collections.abc import Mapping
from typing import Any, Self

from pydantic import field_validator, model_validator

from notices.errors import Code, Refusal
from notices.quiet_hours import TimeOfDay
from notices.settings import Seconds
from notices.validation import Name, quoted
from notices.window import Window
from notices.wording import Translated

MAX_ITEMS_SHOWN = 50


class Digest(Translated):
    window_seconds: Seconds | None = None
    at: TimeOfDay | None = None
    by: Name | None = None

    def window_for(self, data: Mapping[str, Any], zone: str | None) -> Window:
        by = json.dumps(self._value_in(data), sort_keys=True)
        return Window(by=by, seconds=self.window_seconds, at=self.at, zone=zone or "UTC")

    def _value_in(self, data: Mapping[str, Any]) -> Any:
        if self.by is None:
            return None
        value: Any = data
        for field in [self.by] if self.by in data else self.by.split("."):
            if not isinstance(value, Mapping) or field not in value:
                raise Refusal.at(
                    "data",
                    f"lacks {quoted(self.by)}, which the type's digests go by",
                    Code.MISSING_VARIABLE,
                )
            value = value[field]
        return value

    @field_validator("by")
    @classmethod
    def _is_no_template(cls, by: str | None) -> str | None:
        if by and ("{{" in by or "{%" in by):
            raise ValueError('must name a field of the data, without braces, such as "post.id"')
        return by

    @model_validator(mode="after")
    def _closes_one_way(self) -> Self:
        if self.window_seconds and self.at:
            raise ValueError("takes either window_seconds or at, but not both; remove one")
        if not self.window_seconds and not self.at:
            raise ValueError('needs either window_seconds, or a time of day such as at = "08:00"')
        for where, wording in self.wordings().items():
            if wording.label:
                raise ValueError(f"{where}label is never used; set it on the type")
        return self
