"""The `[channels.email]` table."""

from typing import Annotated, Literal

from pydantic import Field

from notices.flow import Pace
from notices.settings import Seconds, Variable, shaped
from notices.validation import Strict


class SmtpSettings(Strict):
    host: str
    port: int | None = Field(default=None, ge=1, le=65535)
    security: Literal["starttls", "tls", "none"] = "starttls"
    sender: str = Field(alias="from")
    username: str | None = None
    password_env: Variable | None = None
    reply_to: str | None = None
    provider: Literal["ses", "postmark"] | None = None
    configuration_set: Annotated[
        str | None, shaped(r"[A-Za-z0-9_-]{1,64}", "must be letters, digits, - and _")
    ] = None
    hook_secret_env: Variable | None = None
    per_minute: int = Field(default=0, ge=0)
    call_timeout_seconds: Seconds = 120

    @property
    def pace(self) -> Pace:
        return Pace(per_minute=self.per_minute, evenly=True)
