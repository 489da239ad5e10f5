"""The whole of handbell.toml."""

import tomllib

from pydantic import Field, ValidationError

from channels.catalog import ChannelTables
from notices.documents import NOT_UTF8
from notices.errors import SetupError
from notices.settings import DeliverySettings, HttpSettings, MetricsSettings, NoticeType
from notices.validation import Name, Strict, first_problem


class Settings(Strict):
    delivery: DeliverySettings = Field(default_factory=DeliverySettings)
    http: HttpSettings = Field(default_factory=HttpSettings)
    metrics: MetricsSettings = Field(default_factory=MetricsSettings)
    channels: ChannelTables = Field(default_factory=ChannelTables)
    types: dict[Name, NoticeType] = Field(default_factory=dict)


def parse_settings(raw: bytes, source: str = "handbell.toml") -> Settings:
    try:
        tables = tomllib.loads(raw.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise SetupError(f"{source}: {NOT_UTF8}") from None
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"{source}: not valid TOML: {error}") from None
    try:
        return Settings.model_validate(tables)
    except ValidationError as error:
        raise SetupError(f"{source}: {first_problem(error)}") from None
