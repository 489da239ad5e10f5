"""The bodies that only routes take, and their errors. `handbell.answers` has what they give."""

from typing import Literal

from pydantic import BaseModel, Field

from notices.errors import Code
from notices.settings import ChannelName
from notices.validation import Name, Strict


class Resolve(Strict):
    status: Literal["delivered", "failed"]


class ProviderReport(Strict):
    identity: Name = Field(description="Equal for repeats of one report, which are ignored.")
    kind: Name = Field(description="`sent`, `delivered` and `failed` move the status forward.")


class TokenWanted(Strict):
    ttl_seconds: int = Field(default=900, ge=1, le=3600)


class ReadThrough(Strict):
    through: Name | None = Field(
        default=None, description="An item's id. Newer items stay unread. Without it, none does."
    )


class Choices(Strict):
    categories: dict[Name, dict[ChannelName, bool]] = Field(
        description="By category, whether each channel is on. What is left out stays as it is."
    )


class Problem(BaseModel):
    title: str
    status: int
    detail: str = Field(description="The cause, after the field at fault if there is one.")
    code: Code = Field(description="A stable word. More may be added.")
    field: str | None = Field(None, description="Left out unless one is at fault.")
