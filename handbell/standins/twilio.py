"""A stand-in for Twilio's Messages API, with delivery receipts and incoming texts."""

import asyncio
import base64
import logging
import re
import time
import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from email.utils import formatdate
from typing import Any, Self

from . import callbacks
from .http import Request, Response
from .server import Exchange, StandIn, arrival, utf16_length

MOST_UNITS_A_BODY = 1600
LONGEST_VALIDITY = 36_000
UNREACHABLE_HANDSET = 30003
OPTED_OUT = 21610
STOP_WORDS = ("STOP", "STOPALL", "UNSUBSCRIBE", "CANCEL", "END", "QUIT", "REVOKE", "OPTOUT")
START_WORDS = ("START", "UNSTOP", "YES")
E164 = re.compile(r"\+[1-9][0-9]{6,14}")
CALLBACK_URL = re.compile(r"https?://[^/?#_\s]+([/?#]\S*)?")
PATH = re.compile(r"/2010-04-01/Accounts/(?P<account>[^/]+)(/Messages(/(?P<sid>[^/]+))?)?\.json")
HTTP_STATUSES = {
    **dict.fromkeys((10001, 20003, 20005), 401),
    **dict.fromkeys((20006, 20008, 20403), 403),
    20404: 404,
    **dict.fromkeys((20429, 63038), 429),
    20500: 500,
    20503: 503,
}

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Text:
    """A stored message. `status` moves on with its receipts; `fields` is the form as sent."""

    sid: str
    to: str
    body: str
    status: str
    callback_url: str | None
    fields: dict[str, str]
    at: float
    account_sid: str
    failure_code: int

    @property
    def error_code(self) -> int | None:
        return self.code_for(self.status)

    def code_for(self, status: str) -> int | None:
        return self.failure_code if status in ("undelivered", "failed") else None


class TwilioStandIn(StandIn[Text]):
    """Every account exists, and all share one auth token."""

    send_method = "create"

    def __init__(
        self,
        auth_token: str = "stand-in-token",
        *,
        host: str = "127.0.0.1",
        port: int = 0,
        callback_hosts: Collection[str] = (),
    ) -> None:
        super().__init__(host=host, port=port)
        self.auth_token = auth_token
        self.messages: list[Text] = []
        self.receipts: Sequence[str] = ("sent", "delivered")
        self.failure_code = UNREACHABLE_HANDSET
        self.receipt_delay = 0.05
        self.receipts_first = False
        self.retry_delay = 0.1
        self.callback_via: str | None = None
        self.callback_statuses: list[int] = []
        self.incoming_url: str | None = None  # The number's webhook for incoming texts.
        self.stopped: set[str] = set()  # Texts to these numbers are refused.
        self._callback_hosts = callback_hosts
        self._by_sid: dict[str, Text] = {}
        self._receipts_owed: dict[str, list[str]] = {}

    def start(self) -> Self:
        """Listen, and take up the receipts that a `stop()` interrupted."""
        owed = [] if self._listener else list(self._receipts_owed)
        super().start()
        for sid in owed:
            self._send_receipts_later(sid)
        return self

    def report(self, sid: str, status: str) -> int:
        """Give a message this status, send one callback now, and return its HTTP status."""
        message = self._by_sid[sid]
        message.status = status
        return self._call_back(message, status)

    def text_in(self, number: str, words: str, **more: str) -> int | None:
        """Take a person's text, and return the webhook's HTTP status, if there is a webhook.

        `more` are further fields, such as `OptOutType`, or the `MessageSid` of a repeat.
        """
        keyword = more.get("OptOutType", words.strip().upper())
        if keyword in STOP_WORDS:
            self.stopped.add(number)
        elif keyword in START_WORDS:
            self.stopped.discard(number)
        fields = {"MessageSid": f"SM{uuid.uuid4().hex}", "From": number, "Body": words, **more}
        return self._post(self.incoming_url, fields) if self.incoming_url else None

    def _read(self, request: Request) -> Exchange:
        fields = request.form()
        _, token = _credentials(request)
        call = arrival(_method(request), token, fields.get("To"), fields.get("Body"))
        return Exchange(call, request, fields)

    async def _perform(self, exchange: Exchange) -> Response:
        path = PATH.fullmatch(exchange.request.path)
        if path is None:
            return self._refusal(20404)
        account = path["account"]
        if _credentials(exchange.request) != (account, self.auth_token):
            return self._refusal(20003)
        match exchange.call.method:
            case "create":
                return await self._create(account, exchange.arguments)
            case "account":
                return Response.json(200, {"sid": account, "status": "active", "type": "Full"})
            case "fetch":
                message = self._by_sid.get(path["sid"])
                if message and message.account_sid == account:
                    return Response.json(200, _resource(message))
        return self._refusal(20404)

    def _refusal(self, code: str | int, detail: str = "") -> Response:
        status = HTTP_STATUSES.get(int(code), 400)
        message = detail or f"The request was refused with error {code}"
        return Response.json(status, {"code": int(code), "message": message, "status": status})

    def _rate_limited(self) -> Response:
        return self._refusal(20429)

    async def _create(self, account: str, fields: dict[str, str]) -> Response:
        if code := _objection(fields):
            return self._refusal(code)
        if fields["To"] in self.stopped:
            return self._refusal(OPTED_OUT)
        message = Text(
            sid=f"SM{uuid.uuid4().hex}",
            to=fields["To"],
            body=fields["Body"],
            status="accepted" if fields.get("MessagingServiceSid") else "queued",
            callback_url=fields.get("StatusCallback"),
            fields=fields,
            at=time.time(),
            account_sid=account,
            failure_code=self.failure_code,
        )
        response = Response.json(201, _resource(message))
        self._by_sid[message.sid] = message
        self._receipts_owed[message.sid] = list(self.receipts)
        self.messages.append(message)
        if self.on_stored:
            self.on_stored(message)
        if self.receipts_first:
            await self._send_receipts(message.sid, delay=0)
        else:
            self._send_receipts_later(message.sid)
        return response

    def _send_receipts_later(self, sid: str) -> None:
        if listener := self._listener:
            listener.loop.call_soon_threadsafe(
                lambda: listener.spawn(self._send_receipts(sid, self.receipt_delay))
            )

    async def _send_receipts(self, sid: str, delay: float) -> None:
        message, owed = self._by_sid[sid], self._receipts_owed[sid]
        await asyncio.sleep(delay)
        while owed:
            message.status = owed[0]
            if message.callback_url:
                await self._call_back_with_retries(message, owed[0])
            del owed[0]
        del self._receipts_owed[sid]

    async def _call_back_with_retries(self, message: Text, status: str) -> None:
        # Unless the URL asks for more, Twilio retries once, and only if it could not connect.
        asked = callbacks.retries_asked(message.callback_url or "")
        for attempt in range(2 if asked is None else 1 + asked):
            if attempt:
                await asyncio.sleep(self.retry_delay)
            try:
                answer = await asyncio.to_thread(self._call_back, message, status)
            except callbacks.ForbiddenHostError as error:
                log.warning("status callback not sent: %s", error)
                return
            except OSError:
                continue
            if answer < 500 or asked is None:
                return

    def _call_back(self, message: Text, status: str) -> int:
        url = message.callback_url
        if not url:
            raise ValueError("the message was created without a StatusCallback")
        fields = {
            "AccountSid": message.account_sid,
            "ApiVersion": "2010-04-01",
            "From": message.fields.get("From", ""),
            "To": message.to,
            "MessageSid": message.sid,
            "MessageStatus": status,
            "SmsSid": message.sid,
            "SmsStatus": status,
        }
        if code := message.code_for(status):
            fields["ErrorCode"] = str(code)
        answer = self._post(url, fields)
        self.callback_statuses.append(answer)
        return answer

    def _post(self, url: str, fields: dict[str, str]) -> int:
        signature = callbacks.sign(self.auth_token, url, fields)
        if self.callback_via:
            url = callbacks.reroute(url, self.callback_via)
        return callbacks.post(url, fields, signature, self._callback_hosts)


def _method(request: Request) -> str:
    path = PATH.fullmatch(request.path)
    if path is None:
        return "unknown"
    if request.path.endswith("/Messages.json"):
        return "create" if request.verb == "POST" else "unknown"
    if request.verb != "GET":
        return "unknown"
    return "fetch" if path["sid"] else "account"


def _credentials(request: Request) -> tuple[str, str]:
    encoded = request.headers.get("authorization", "").removeprefix("Basic ")
    try:
        user, _, password = base64.b64decode(encoded, validate=True).decode().partition(":")
    except ValueError:
        return "", ""
    return user, password


def _objection(fields: dict[str, str]) -> int | None:
    """The error code for the first thing wrong with a new message."""
    validity = fields.get("ValidityPeriod", str(LONGEST_VALIDITY))
    if not fields.get("To"):
        return 21604
    if not E164.fullmatch(fields["To"]):
        return 21211
    if not fields.get("From") and not fields.get("MessagingServiceSid"):
        return 21603
    if not fields.get("Body"):
        return 21602
    if utf16_length(fields["Body"]) > MOST_UNITS_A_BODY:
        return 21617
    if not validity.isdecimal() or not 1 <= int(validity) <= LONGEST_VALIDITY:
        return 20001
    if "StatusCallback" in fields and not CALLBACK_URL.fullmatch(fields["StatusCallback"]):
        return 21609
    return None


def _resource(message: Text) -> dict[str, Any]:
    created = formatdate(message.at, usegmt=True).replace("GMT", "+0000")
    return {
        "sid": message.sid,
        "account_sid": message.account_sid,
        "status": message.status,
        "to": message.to,
        "from": message.fields.get("From"),
        "body": message.body,
        "num_segments": "1",
        "error_code": message.error_code,
        "error_message": "Unreachable handset" if message.error_code else None,
        "date_created": created,
        "date_updated": created,
        "date_sent": None if message.status in ("accepted", "queued") else created,
    }
