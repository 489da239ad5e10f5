"""The route on which relays report what became of a mail."""

from collections.abc import Mapping

from channels.hook import Heard, PasswordHook
from channels.mail import postmark, ses, status_notices
from channels.mail.reports import json_object
from notices.secret import Secret

_SETTING = "hook_secret_env"


def _password(table: object, environment: Mapping[str, str], public_url: str | None) -> str | None:
    """A plugin's table may name one too."""
    variable = getattr(table, _SETTING, None)
    return Secret(f"channels.email.{_SETTING}", variable, environment).read() if variable else None


def read(body: bytes) -> Heard:
    """Goes by the body and not by its media type, since SNS calls its JSON `text/plain`."""
    if not body.lstrip().startswith(b"{"):
        return status_notices.read(body)
    event = json_object(body)
    return postmark.read(event) if "RecordType" in event else ses.read(event)


HOOK = PasswordHook(
    path="/hooks/email",
    name="email_report",
    description="Takes a bounce or delivery notice as it was mailed, or an event from Amazon SES "
    "or Postmark. The password is the secret that `hook_secret_env` names.",
    bodies={
        "message/rfc822": {"type": "string"},
        "application/json": {"type": "object"},
        "text/plain": {"type": "string"},
    },
    max_bytes=10 * 1024 * 1024,  # A bounce may quote the whole mail, with its attachments.
    secret=_password,
    read=read,
    setting=_SETTING,
)
