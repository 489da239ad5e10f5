"""The `[channels.email]` table."""

import re
from ipaddress import ip_address
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from channels.mail.addresses import parse_address, parse_mailbox
from notices.flow import Pace
from notices.settings import Seconds, Variable, shaped
from notices.validation import Name, Strict

_SUBMISSION_PORT = 587
_TLS_PORT = 465


def _host(given: str) -> str:
    if not re.fullmatch(r"([A-Za-z0-9_-]{1,63}\.)*[A-Za-z0-9_-]{1,63}\.?", given):
        try:
            ip_address(given)
        except ValueError:
            cause = 'must be a name such as "smtp.example.com" or an IP address, with no port'
            raise ValueError(cause) from None
    return given


def _mailbox(given: str) -> str:
    parse_mailbox(given)
    return given


ConfigurationSet = Annotated[
    str, shaped(r"[A-Za-z0-9_-]{1,64}", "must be letters, digits, - and _")
]


class SmtpSettings(Strict):
    host: Annotated[str, AfterValidator(_host)]
    given_port: int | None = Field(default=None, ge=1, le=65535, alias="port")
    security: Literal["starttls", "tls", "none"] = "starttls"
    sender: Annotated[str, AfterValidator(_mailbox)] = Field(alias="from")
    username: Name | None = None
    password_env: Variable | None = None
    reply_to: Annotated[str, AfterValidator(parse_address)] | None = None
    provider: Literal["ses", "postmark"] | None = None
    configuration_set: ConfigurationSet | None = None
    hook_secret_env: Variable | None = None
    per_minute: int = Field(default=0, ge=0)
    call_timeout_seconds: Seconds = 120

    @property
    def port(self) -> int:
        return self.given_port or (_TLS_PORT if self.security == "tls" else _SUBMISSION_PORT)

    @property
    def pace(self) -> Pace:
        return Pace(per_minute=self.per_minute, evenly=True)

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.username and not self.password_env:
            raise ValueError("username needs password_env, the variable that holds the password")
        if self.password_env and not self.username:
            raise ValueError("password_env needs username")
        if self.configuration_set and self.provider != "ses":
            raise ValueError('configuration_set is for Amazon SES; set provider = "ses"')
        if self.port == _TLS_PORT and self.security != "tls":
            # Each side would wait for the other to speak, until the call timed out.
            raise ValueError(f'port {_TLS_PORT} speaks TLS from the start; set security = "tls"')
        return self
