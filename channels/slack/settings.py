"""The tables [channels.hq] and [channels.slack]."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field, WithJsonSchema

from notices.flow import Pace
from notices.secret import Secret
from notices.settings import TEN_YEARS, Url, Variable, shaped
from notices.validation import Name, Strict

CONVERSATION_ID = r"[A-Z][A-Za-z0-9_-]{1,63}"

ConversationId = Annotated[
    str,
    shaped(CONVERSATION_ID, "must be a Slack conversation's ID, such as C0123456789, not its name"),
    WithJsonSchema({"type": "string", "pattern": f"^{CONVERSATION_ID}$"}),
]


class SlackApiSettings(Strict):
    base_url: Url = "https://slack.com/api/"
    room_interval_seconds: float = Field(1, ge=0, le=TEN_YEARS)
    posts_per_minute: int = Field(300, ge=0)

    @property
    def pace(self) -> Pace:
        return Pace(self.room_interval_seconds, self.posts_per_minute)


class HqSettings(SlackApiSettings):
    token_env: Variable
    rooms: dict[Name, ConversationId] = Field(default_factory=dict)


class TenantSlackSettings(SlackApiSettings):
    encryption_key_env: Variable
    previous_encryption_key_env: Variable | None = None

    def encryption_keys(self, environment: Mapping[str, str]) -> list[Secret]:
        """The current one, and the previous if there is one."""
        variables = {
            "encryption_key_env": self.encryption_key_env,
            "previous_encryption_key_env": self.previous_encryption_key_env,
        }
        return [
            Secret(f"channels.slack.{setting}", variable, environment)
            for setting, variable in variables.items()
            if variable
        ]
