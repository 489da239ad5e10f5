"""SMS through Twilio."""

import json
import time
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote, urlencode

from channels.adapter import Adapter, Attempt, CallFailed, Doubt, Finding
from channels.text import phones, twilio_reports
from channels.text.settings import TwilioSettings
from channels.transport import Response, Transport, basic_auth
from notices.errors import SetupError
from notices.outcome import Answer, CannotTell, Kind, Outcome, Report
from notices.request import Recipient
from notices.routing import NO_ADDRESS, Skip
from notices.secret import Secret
from notices.validation import quoted

_MAX_VALIDITY_SECONDS = 36_000
_SENDERS_QUEUE_IS_FULL = "21611"
# The account, its quota, its sender or its callback address is at fault, whatever the message.
# Not here are those that only some recipients get: 21606, 21659 and 21703 also mean that this
# sender cannot reach this number, and 30032, 30034 and 30035 concern North American ones alone.
_BLOCKING = {
    *("10001", "20003", "20005", "20006", "20008", "20403", "20404", "30002", "30454", "63038"),
    *("21212", "21603", "21609", "21660", "21661", "21701", "21704", "21705"),
}


class TwilioAdapter(Adapter):
    def __init__(self, settings: TwilioSettings, token: Secret, public_url: str | None) -> None:
        if settings.region and not phones.is_country(settings.region):
            raise SetupError('channels.text.region: must be a country\'s code, such as "US"')
        for country in settings.countries or ():
            if not phones.is_country(country):
                cause = f'{quoted(country)} is not a country\'s code, such as "US" or "GB"'
                raise SetupError(f"channels.text.countries: {cause}")
        self.pace = settings.pace
        self._settings = settings
        self._token = token
        self._public_url = public_url
        self._transport = Transport(settings.base_url)

    def address_of(self, recipient: Recipient) -> str | Skip:
        if not recipient.phone:
            return Skip(NO_ADDRESS, "There is no phone for this person.")
        settings = self._settings
        return phones.number_to_text(recipient.phone, settings.region, settings.countries)

    def send(self, attempt: Attempt) -> Outcome:
        fields = {
            "To": attempt.destination,
            "Body": attempt.text,
            "From": self._settings.sender,
            "MessagingServiceSid": self._settings.messaging_service_sid,
        }
        if attempt.seconds_to_expiry is not None:
            validity = min(max(int(attempt.seconds_to_expiry), 1), _MAX_VALIDITY_SECONDS)
            fields["ValidityPeriod"] = str(validity)
        if self._public_url:
            fields["StatusCallback"] = twilio_reports.callback_url(self._public_url, attempt.id)
        form = urlencode({name: value for name, value in fields.items() if value})
        try:
            sid = self._call("/Messages.json", attempt.deadline, form).get("sid")
        except CallFailed as failure:
            return failure.outcome
        if not twilio_reports.is_sid(sid):
            return Outcome(Kind.UNKNOWN, "unrecognised_answer")
        return Outcome(Kind.ACCEPTED, reference=sid, receipt_follows=True)

    def look_up(
        self, destination: str, doubts: Sequence[Doubt], now: float, timeout: float
    ) -> dict[str, Answer]:
        # Twilio's list has no field for our attempt, and can lag by hours. Only a callback tells.
        answer = CannotTell("no_callback_yet" if self._public_url else "no_public_url")
        return {doubt.attempt: answer for doubt in doubts}

    def poll(self, reference: str, deadline: float) -> Report | None:
        message = self._call(f"/Messages/{quote(reference, safe='')}.json", deadline)
        return twilio_reports.report(reference, message.get("status"), message.get("error_code"))

    def credentials(self) -> str:
        return self._token.token()

    def check(self, timeout: float) -> list[Finding]:
        try:
            account = self._call(".json", time.monotonic() + timeout)
        except CallFailed as failure:
            return [failure.finding("Twilio", "credentials")]
        if account.get("status") in ("suspended", "closed"):
            return [Finding("error", f"the Twilio account is {account['status']}")]
        findings = [Finding("ok", "Twilio took the credentials")]
        if not self._public_url:
            warning = "without [http] public_url, a text whose answer is lost stays ambiguous"
            findings.append(Finding("warning", warning))
        elif problem := twilio_reports.why_unreachable(self._public_url, self._settings.base_url):
            findings.append(Finding("error", f"Twilio cannot call [http] public_url: {problem}"))
        return findings

    def _call(self, path: str, deadline: float, form: str | None = None) -> dict[str, Any]:
        account = self._settings.account_sid
        headers = {"Authorization": basic_auth(account, self._token.token())}
        if form:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        method, body = ("POST", form.encode()) if form else ("GET", None)
        path = f"2010-04-01/Accounts/{account}{path}"
        response = self._transport.request(method, path, headers, body, deadline)
        try:
            data = json.loads(response.body)
        except (ValueError, RecursionError):
            data = None
        if response.status in (200, 201) and isinstance(data, dict):
            return data
        raise CallFailed(_outcome(response, data))


def _outcome(response: Response, data: Any) -> Outcome:
    """By HTTP status first: Twilio may change the code that it gives for a cause."""
    status = response.status
    code = twilio_reports.error_code(data.get("code")) if isinstance(data, dict) else None
    # A daily cap comes as a 429, but no back-off is long enough for it.
    if status == 401 or (code in _BLOCKING and 400 <= status < 500):
        return Outcome(Kind.BLOCKED, code or "http_401")
    if status == 429:
        return Outcome(Kind.RETRY, code or "20429", rate_limited=True, delay=response.retry_after())
    if not code or not 400 <= status < 500:
        return Outcome(Kind.UNKNOWN, f"http_{status}" if status >= 300 else "unrecognised_answer")
    return Outcome(Kind.RETRY if code == _SENDERS_QUEUE_IS_FULL else Kind.REFUSED, code)
