"""The route for Twilio's status callbacks. Their signature stands in for a key."""

from collections.abc import Mapping

from channels.hook import Form, SignedHook
from channels.text import twilio_reports
from channels.text.settings import TwilioSettings

_FIELDS = {name: {"type": "string"} for name in ("MessageSid", "MessageStatus", "ErrorCode")}


def _token(table: object, environment: Mapping[str, str], public_url: str | None) -> str | None:
    if public_url and isinstance(table, TwilioSettings):
        return table.auth_token(environment).token()
    return None


def _is_signed(token: str, form: Form) -> bool:
    return twilio_reports.is_signed(token, form.public_url, form.query, form.fields, form.signature)


HOOK = SignedHook(
    path=twilio_reports.CALLBACK_PATH,
    name="twilio_callback",
    description="Twilio signs it for the address that `public_url` gives.",
    bodies={"application/x-www-form-urlencoded": {"type": "object", "properties": _FIELDS}},
    max_bytes=32 * 1024,  # A status callback takes about one.
    secret=_token,
    signature_header="X-Twilio-Signature",
    is_signed=_is_signed,
    read=twilio_reports.from_callback,
)
