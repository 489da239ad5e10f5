"""The routes for Twilio's status callbacks and incoming texts. A signature stands in for a key."""

from collections.abc import Mapping

from channels.hook import Form, IncomingHook, SignedHook
from channels.text import incoming, twilio_reports
from channels.text.settings import TwilioSettings

_MAX_BYTES = 32 * 1024  # A status callback takes about one, and the longest text about twenty.


def _form_of(*names: str) -> dict[str, object]:
    fields = {name: {"type": "string"} for name in names}
    return {"application/x-www-form-urlencoded": {"type": "object", "properties": fields}}


def _token(table: object, environment: Mapping[str, str], public_url: str | None) -> str | None:
    if public_url and isinstance(table, TwilioSettings):
        return table.auth_token(environment).token()
    return None


def _is_signed(token: str, form: Form) -> bool:
    return twilio_reports.is_signed(
        token, form.public_url, form.query, form.fields, form.signature, form.path
    )


_STATUS = SignedHook(
    path=twilio_reports.CALLBACK_PATH,
    name="twilio_callback",
    description="Twilio signs it for the address that `public_url` gives.",
    bodies=_form_of("MessageSid", "MessageStatus", "ErrorCode"),
    max_bytes=_MAX_BYTES,
    secret=_token,
    signature_header="X-Twilio-Signature",
    is_signed=_is_signed,
    read=twilio_reports.from_callback,
)
_INCOMING = IncomingHook(
    path=f"{twilio_reports.CALLBACK_PATH}/incoming",
    name="twilio_incoming",
    description="Takes a text that a person sent. STOP suppresses their number, and START lifts "
    "that. Twilio signs it for the address that `public_url` gives.",
    bodies=_form_of("MessageSid", "From", "Body", "OptOutType"),
    max_bytes=_MAX_BYTES,
    secret=_token,
    signature_header="X-Twilio-Signature",
    is_signed=_is_signed,
    read=incoming.read,
    answer='<?xml version="1.0" encoding="UTF-8"?><Response></Response>',
    answer_type="text/xml",
)
HOOKS = (_STATUS, _INCOMING)
