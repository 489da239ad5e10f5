"""What handbell.toml can say, but for its types and the tables that each channel declares."""

import re
from ipaddress import ip_address
from typing import Annotated, Any, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from notices.channel import Channel
from notices.locales import LocaleName, ZoneName
from notices.quiet_hours import NEEDS_A_ZONE, StartAndEnd
from notices.validation import Name, Strict, quoted, suggestion

TEN_YEARS = 10 * 365 * 86400


class Listen(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def shaped(pattern: str, cause: str) -> AfterValidator:
    def check(given: str) -> str:
        if not re.fullmatch(pattern, given):
            raise ValueError(cause)
        return given

    return AfterValidator(check)


def _listen(given: Any) -> Listen:
    found = re.fullmatch(r"\[?([^\[\]\s/]+?)\]?:(\d{1,5})", str(given))
    if not found or int(found[2]) > 65535:
        raise ValueError('must be a host and a port, such as "127.0.0.1:8025"')
    return Listen(found[1], int(found[2]))


def is_web_address(given: str) -> bool:
    try:
        parts = urlsplit(given)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _url(given: str) -> str:
    if not is_web_address(given) or re.search(r"[^\x21-\x7e]|[?#@]", given):
        raise ValueError("must be an http:// or https:// address, with no user or query")
    return given


def _origin(given: str) -> str:
    """As a browser would send it."""
    found = re.fullmatch(
        r"(https?)://([a-z0-9_.-]+|\[[0-9a-f:]+\])(?::([1-9][0-9]{0,4}))?/?", given.lower()
    )
    if not found or int(found[3] or 0) > 65535:
        raise ValueError(
            'must be an origin such as "https://app.example.com", in ASCII, with no path or *'
        )
    scheme, host, port = found.groups()
    is_usual = port in (None, {"http": "80", "https": "443"}[scheme])
    return f"{scheme}://{host}" if is_usual else f"{scheme}://{host}:{port}"


def _channel(given: Any) -> Channel:
    if given not in list(Channel):
        hint = suggestion(str(given), (channel.value for channel in Channel))
        hint = hint or f"; the channels are {', '.join(Channel)}"
        raise ValueError(f"unknown channel {quoted(str(given))}{hint}")
    return Channel(given)


Seconds = Annotated[float, Field(gt=0, le=TEN_YEARS)]
ListenAddress = Annotated[Listen, BeforeValidator(_listen)]
Url = Annotated[str, AfterValidator(_url)]
ChannelName = Annotated[Channel, BeforeValidator(_channel)]
Variable = Annotated[
    str, shaped(r"[A-Za-z_]\w*", "must be the name of an environment variable, not the secret")
]


class DeliverySettings(Strict):
    concurrency: int = Field(default=4, ge=1, le=256)
    retry_base_seconds: Seconds = 30
    retry_cap_seconds: Seconds = 1800
    call_timeout_seconds: Seconds = 15
    lease_seconds: Seconds = 60
    lookup_delay_seconds: float = Field(default=120, ge=0, le=TEN_YEARS)
    sweep_seconds: Seconds = 30
    retention_days: float | None = Field(default=None, gt=0, le=36500)

    @model_validator(mode="after")
    def _lease_covers_a_call(self) -> Self:
        if self.lease_seconds <= self.call_timeout_seconds:
            raise ValueError("lease_seconds must exceed call_timeout_seconds; raise it")
        return self


class HttpSettings(Strict):
    listen: ListenAddress = Listen("127.0.0.1", 8025)
    public_url: Url | None = None
    allowed_origins: list[Annotated[str, AfterValidator(_origin)]] = Field(default_factory=list)

    @property
    def has_secure_public_url(self) -> bool:
        """Whether it is https, or never leaves this machine."""
        parts = urlsplit(self.public_url or "")
        if parts.scheme == "https" or parts.hostname == "localhost":
            return True
        try:
            return ip_address(parts.hostname or "").is_loopback
        except ValueError:
            return False


class MetricsSettings(Strict):
    listen: ListenAddress = Listen("127.0.0.1", 9191)


class PluginSettings(Strict):
    """A channel served by another package. Its other keys are that adapter's to check."""

    model_config = ConfigDict(extra="allow")
    adapter: Name


class PeopleSettings(Strict):
    """For recipients who have none of their own."""

    locale: LocaleName = "en"
    timezone: ZoneName | None = None
    quiet_hours: StartAndEnd | None = None

    @model_validator(mode="after")
    def _knows_when_night_is(self) -> Self:
        if self.quiet_hours and not self.timezone:
            raise ValueError(NEEDS_A_ZONE)
        return self
