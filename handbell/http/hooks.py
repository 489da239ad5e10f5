"""The route for Twilio's status callbacks. Their signature stands in for a key."""

from contextlib import suppress
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Header, Request

from actors.service import Service
from channels.adapter import Adapter
from channels.text import twilio_reports
from channels.text.settings import TwilioSettings
from handbell.http.bodies import read_form
from handbell.http.document import errors
from handbell.http.inputs import TheService
from handbell.http.pacing import trust
from notices.channel import Channel
from notices.documents import is_storable
from notices.errors import Forbidden, NotFound, Refusal
from notices.ids import delivery_of
from reconcile import reports

routes = APIRouter(tags=["hooks"])

_MAX_FORM_BYTES = 32 * 1024  # A status callback takes about one.
_FIELDS = {name: {"type": "string"} for name in ("MessageSid", "MessageStatus", "ErrorCode")}
_FORM = {"application/x-www-form-urlencoded": {"schema": {"type": "object", "properties": _FIELDS}}}


def calling_back(service: Service) -> Adapter | None:
    """Twilio's adapter, if it asks for callbacks."""
    settings = service.settings
    asks = settings.http.public_url and isinstance(settings.channels.text, TwilioSettings)
    return service.installed.native[Channel.TEXT] if asks else None


@routes.post(
    twilio_reports.CALLBACK_PATH,
    openapi_extra={"requestBody": {"content": _FORM}},
    status_code=204,
    response_description="The signature is good.",
    responses=errors(403, 413, 422, 503),
)
async def twilio_callback(
    request: Request,
    service: TheService,
    signature: Annotated[str, Header(alias="X-Twilio-Signature")] = "",
    attempt: str = "",
) -> None:
    """Twilio signs it for the address that `public_url` gives."""
    try:
        fields = await _signed_form(request, service, signature)
    except Refusal:
        request.state.refused_callbacks.add()
        raise
    trust(request)

    report = twilio_reports.from_callback(dict(fields))
    if report and is_storable(attempt):
        # It may have been purged. An error would only make Twilio try again.
        with suppress(NotFound):
            settings = service.settings.delivery
            await to_thread.run_sync(reports.record, delivery_of(attempt), report, settings)


async def _signed_form(request: Request, service: Service, signature: str) -> list[tuple[str, str]]:
    """Takes no thread, so forged callbacks cannot keep real ones waiting for one."""
    fields = await read_form(request, _MAX_FORM_BYTES)
    query = request.scope["query_string"].decode(errors="replace")
    twilio, public_url = calling_back(service), service.settings.http.public_url or ""
    if not twilio or not twilio_reports.is_signed(
        twilio.credentials(), public_url, query, fields, signature
    ):
        raise Forbidden("the signature does not match")
    return fields
