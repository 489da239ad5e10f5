"""The whole of handbell.toml."""

import tomllib
from pathlib import Path

from pydantic import Field, ValidationError

from channels.catalog import ChannelTables
from channels.mail.notice_types import with_mail_settings
from notices.documents import NOT_UTF8
from notices.errors import SetupError
from notices.notice_type import NoticeType
from notices.settings import DeliverySettings, HttpSettings, MetricsSettings, PeopleSettings
from notices.validation import Name, Strict, field_path, first_problem
from notices.webhook import WebhookName, WebhookSettings


class Settings(Strict):
    delivery: DeliverySettings = Field(default_factory=DeliverySettings)
    http: HttpSettings = Field(default_factory=HttpSettings)
    metrics: MetricsSettings = Field(default_factory=MetricsSettings)
    people: PeopleSettings = Field(default_factory=PeopleSettings)
    channels: ChannelTables = Field(default_factory=ChannelTables)
    types: dict[Name, NoticeType] = Field(default_factory=dict)
    webhooks: dict[WebhookName, WebhookSettings] = Field(default_factory=dict)


def parse_settings(raw: bytes, source: str = "handbell.toml") -> Settings:
    """`source` is the config's path. The files that it names are read from beside it."""
    try:
        tables = tomllib.loads(raw.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise SetupError(f"{source}: {NOT_UTF8}") from None
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"{source}: not valid TOML: {error}") from None
    try:
        settings = Settings.model_validate(tables)
    except ValidationError as error:
        problem = first_problem(error).replace("must be an object", "must be a table")
        raise SetupError(f"{source}: {problem}") from None
    types = {}
    for name, notice_type in settings.types.items():
        try:
            types[name] = with_mail_settings(notice_type, Path(source).parent)
        except ValueError as error:
            raise SetupError(f"{source}: {field_path(['types', name])}.{error}") from None
    return settings.model_copy(update={"types": types})
