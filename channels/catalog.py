"""The list of channels: each one's declaration, and its table in the config."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Annotated, Any

from pydantic import PlainValidator, model_validator

from channels import mail, slack, text
from channels.declaration import Declaration
from channels.mail.settings import SmtpSettings
from channels.slack.settings import HqSettings, TenantSlackSettings
from channels.text.settings import TextPluginSettings, TwilioSettings
from notices.channel import TRAITS, Channel
from notices.rendering import Draft
from notices.secret import Secret
from notices.settings import PluginSettings
from notices.validation import Strict
from notices.words import Words

DECLARATIONS = {
    Channel.CONSOLE: Declaration(),
    Channel.EMAIL: mail.DECLARATION,
    Channel.TEXT: text.DECLARATION,
    Channel.SLACK: slack.DECLARATION,
    Channel.TEAMS: Declaration(),
    Channel.HQ: slack.DECLARATION,
}


def render(draft: Draft, channel: Channel) -> Words:
    return DECLARATIONS[channel].render(draft, channel)


def _or_plugin(built_in: type[Strict], plugin: type[Strict] = PluginSettings) -> PlainValidator:
    def choose(given: Any) -> Strict:
        names_adapter = isinstance(given, dict) and "adapter" in given
        return (plugin if names_adapter else built_in).model_validate(given)

    return PlainValidator(choose)


class ChannelTables(Strict):
    meant_by = MappingProxyType({"smtp": "email", "sms": "text", "twilio": "text"})

    email: Annotated[SmtpSettings | PluginSettings | None, _or_plugin(SmtpSettings)] = None
    hq: Annotated[HqSettings | PluginSettings | None, _or_plugin(HqSettings)] = None
    slack: TenantSlackSettings | None = None
    text: Annotated[
        TwilioSettings | PluginSettings | None, _or_plugin(TwilioSettings, TextPluginSettings)
    ] = None

    def given(self) -> dict[Channel, Any]:
        return {Channel(name): table for name, table in self if table is not None}

    def encryption_keys(self, environment: Mapping[str, str]) -> list[Secret]:
        """Of tenants' stored credentials. There are none unless a channel stores some."""
        return self.slack.encryption_keys(environment) if self.slack else []

    @model_validator(mode="before")
    @classmethod
    def _explains_the_rest(cls, given: Any) -> Any:
        for channel, traits in TRAITS.items():
            if isinstance(given, dict) and channel in given and channel not in cls.model_fields:
                cause = traits.not_available or f"The {channel} is built in."
                raise ValueError(f"remove [channels.{channel}]. {cause}")
        return given
