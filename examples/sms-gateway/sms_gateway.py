"""Sends Handbell's text channel through an imaginary SMS gateway."""

import json
import re

from channels.adapter import Adapter, Attempt, CallFailed
from channels.transport import Response, Transport
from notices.outcome import Kind, Outcome
from notices.request import Recipient
from notices.routing import Skip
from notices.secret import Secret

# Only codes that are listed here get stored. Whatever else the gateway says may quote the message.
KIND_OF = {"bad_number": Kind.REFUSED, "opted_out": Kind.REFUSED, "no_credit": Kind.BLOCKED}


class GatewayAdapter(Adapter):
    def __init__(self, base_url: str, token: Secret) -> None:
        if not isinstance(token, Secret):
            raise ValueError("name the token's variable with token_env")
        self._transport = Transport(base_url)
        self._token = token

    def address_of(self, recipient: Recipient) -> str | Skip:
        if not recipient.phone:
            return Skip("no_address", "The request gave no phone for this person.")
        if not re.fullmatch(r"\+[1-9][0-9]{6,14}", recipient.phone):
            return Skip("bad_address", "phone must be a + and digits, with the country code.")
        return recipient.phone

    def send(self, attempt: Attempt) -> Outcome:
        message = {"to": attempt.destination, "text": attempt.text, "tag": attempt.id}
        headers = {
            "Authorization": f"Bearer {self._token.token()}",
            "Content-Type": "application/json",
        }
        body = json.dumps(message).encode()
        try:
            return _outcome(
                self._transport.request("POST", "messages", headers, body, attempt.deadline)
            )
        except CallFailed as failure:
            return failure.outcome


def _outcome(response: Response) -> Outcome:
    """Must not raise: the request has left."""
    try:
        data = json.loads(response.body)
    except (ValueError, RecursionError):
        data = None
    match response.status, data:
        case 201, {"id": str(id)}:
            return Outcome(Kind.ACCEPTED, reference=id)
        case 429, _:
            delay = response.retry_after()
            return Outcome(Kind.RETRY, "rate_limited", rate_limited=True, delay=delay)
        case 401, _:
            return Outcome(Kind.BLOCKED, "bad_token")
        case 400, {"error": str(code)} if code in KIND_OF:
            return Outcome(KIND_OF[code], code)
    return Outcome(Kind.UNKNOWN, f"http_{response.status}")
