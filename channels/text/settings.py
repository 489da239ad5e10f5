"""The table [channels.text]."""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from notices.flow import Pace
from notices.secret import Secret
from notices.settings import PluginSettings, Url, Variable, shaped
from notices.validation import Name, Strict

Country = Annotated[str, AfterValidator(str.upper)]
DailySegments = Annotated[int, Field(ge=1, le=2_000_000_000)]


class TextPluginSettings(PluginSettings):
    daily_segments_per_tenant: DailySegments | None = None


class TwilioSettings(Strict):
    account_sid: Annotated[str, shaped(r"AC\w+", "must be the account's SID, which starts AC")]
    auth_token_env: Variable
    sender: Name | None = Field(None, alias="from")
    messaging_service_sid: Name | None = None
    base_url: Url = "https://api.twilio.com"
    region: Country | None = None
    countries: list[Country] | None = Field(default=None, min_length=1)
    per_minute: int = Field(default=0, ge=0)
    daily_segments_per_tenant: DailySegments | None = None

    @property
    def pace(self) -> Pace:
        return Pace(per_minute=self.per_minute, evenly=True)

    def auth_token(self, environment: Mapping[str, str]) -> Secret:
        return Secret("channels.text.auth_token_env", self.auth_token_env, environment)

    @model_validator(mode="after")
    def _has_a_sender(self) -> Self:
        if not self.sender and not self.messaging_service_sid:
            raise ValueError("needs from or messaging_service_sid")
        return self
