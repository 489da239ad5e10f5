"""Slack, for HQ and for tenants' own workspaces."""

import logging
import re
import time
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from channels.adapter import Adapter, Attempt, CallFailed, Doubt, Finding
from channels.proving import Step
from channels.slack import blocks, history, proving
from channels.slack.codes import BLOCK_REFUSALS
from channels.slack.members import USER_ID, parse_member_id
from channels.slack.settings import CONVERSATION_ID, SlackApiSettings, TenantSlackSettings
from notices.integrations import Workspace
from notices.outcome import Answer, Kind, Outcome, before_any_send
from notices.request import Recipient
from notices.routing import NO_ADDRESS, Skip
from notices.validation import quoted

if TYPE_CHECKING:
    from channels.slack.client import SlackClient
    from channels.transport import Response

log = logging.getLogger(__name__)

_TIMEOUTS_PER_LOOK_UP = 4  # However many pages it reads, since the sweep waits for it.
_ACCOUNT = re.compile(r"[TE][A-Z0-9]{1,63}/[UW][A-Z0-9]{1,63}")


@cache
def client_for(base_url: str) -> "SlackClient":
    from channels.slack.client import SlackClient  # Slow to import, and intake does without.

    return SlackClient(base_url)


class SlackAdapter(Adapter):
    def __init__(
        self, settings: SlackApiSettings, workspace: Workspace, rooms_are_set: str
    ) -> None:
        self.pace = settings.pace
        self._base_url = settings.base_url
        self._workspace = workspace
        self._rooms_are_set = rooms_are_set
        self._reaches_people = isinstance(settings, TenantSlackSettings)

    def address_of(self, recipient: Recipient) -> str | Skip:
        if recipient.kind == "room":
            return self._workspace.rooms.get(recipient.name) or Skip(
                "no_mapping",
                f"The room {quoted(recipient.name)} is not mapped {self._rooms_are_set}.",
            )
        if not recipient.slack_user:
            return Skip(NO_ADDRESS, "There is no Slack member ID for this person.")
        try:
            return parse_member_id(recipient.slack_user)
        except ValueError as error:
            return Skip("bad_address", f"The person's Slack address {error}.")

    def open(self, address: str, deadline: float) -> str | Outcome:
        if not USER_ID.fullmatch(address):
            return address
        # History takes the conversation's id, and a lost answer to the post would lose that too.
        try:
            data, _ = self._call("conversations.open", deadline, params={"users": address})
        except CallFailed as failure:
            if failure.code == "missing_scope":  # Its rooms can still be posted to.
                return Outcome(Kind.REFUSED, failure.code)
            return before_any_send(failure.outcome)
        match data:
            case {"channel": {"id": str(id)}} if re.fullmatch(CONVERSATION_ID, id):
                return id
        return Outcome(Kind.RETRY, "unrecognised_answer")

    def opens_once(self, address: str) -> bool:
        return bool(USER_ID.fullmatch(address))

    def send(self, attempt: Attempt) -> Outcome:
        try:
            data = self._post(attempt)
        except CallFailed as failure:
            return failure.outcome
        ts, echo = data.get("ts"), data.get("message")
        if not history.is_ts(ts):
            return Outcome(Kind.UNKNOWN, "unrecognised_answer")
        is_unmarked = isinstance(echo, dict) and history.attempt_in(echo) != attempt.id
        if is_unmarked or "metadata" in str(data.get("warning")):
            log.warning("Slack dropped a post's marker", extra={"attempt": attempt.id})
        return Outcome(Kind.ACCEPTED, reference=ts)

    def _post(self, attempt: Attempt) -> dict[str, Any]:
        client, token = client_for(self._base_url), self._workspace.token
        post = {
            "channel": attempt.destination,
            "text": attempt.text,
            "metadata": history.marker(attempt.id),
            "unfurl_links": False,
            "unfurl_media": False,
        }
        if attempt.literal and (block := blocks.rich_text(attempt.text, attempt.literal)):
            try:
                return client.post_message(token, post | {"blocks": [block]}, attempt.deadline)
            except CallFailed as failure:
                # Only when Slack has certainly kept nothing can a second post be no duplicate.
                if failure.code not in BLOCK_REFUSALS:
                    raise
                fields = {"attempt": attempt.id, "code": failure.code}
                log.warning("Slack refused a post's block, so its plain text goes", extra=fields)
        return client.post_message(token, post, attempt.deadline)

    def look_up(
        self, destination: str, doubts: Sequence[Doubt], now: float, timeout: float
    ) -> dict[str, Answer]:
        conversation = self.open(destination, time.monotonic() + timeout)
        if isinstance(conversation, Outcome):
            return {doubt.attempt: history.cannot_tell(conversation) for doubt in doubts}

        ends = time.monotonic() + timeout * _TIMEOUTS_PER_LOOK_UP

        def call(method: str, **params: Any) -> tuple[dict[str, Any], "Response"]:
            return self._call(method, min(time.monotonic() + timeout, ends), params=params)

        return history.search(call, conversation, doubts, now, ends)

    def credentials(self) -> str:
        return self._workspace.token()

    def account(self, timeout: float) -> str | None:
        try:
            identity, _ = self._call("auth.test", time.monotonic() + timeout)
        except CallFailed:
            return None
        # Another app in the same workspace would not know this one's posts for its own.
        account = f"{identity.get('team_id')}/{identity.get('user_id')}"
        return account if _ACCOUNT.fullmatch(account) else None

    def check(self, timeout: float) -> list[Finding]:
        try:
            _, response = self._call("auth.test", time.monotonic() + timeout)
        except CallFailed as failure:
            if failure.code in ("unknown_method", "http_404"):
                return [Finding("error", _NO_SUCH_METHOD.format(failure.code))]
            return [failure.finding("Slack", "token")]
        findings = [Finding("ok", "Slack took the token")]
        if self._workspace.token().startswith("xoxe."):
            findings.append(Finding("error", _ROTATING))
        if "x-oauth-scopes" in response.headers:
            scopes = re.split(r"[,\s]+", response.headers["x-oauth-scopes"])
            if "chat:write" not in scopes:
                findings.append(Finding("error", "the app lacks the scope chat:write"))
            if lacking := [scope for scope in history.SCOPES if scope not in scopes]:
                findings.append(Finding("warning", _LACKING.format(", ".join(lacking))))
            if self._reaches_people and "im:write" not in scopes:
                findings.append(Finding("warning", _NO_DIRECT_MESSAGES))
        return [*findings, *self._check_rooms(timeout)]

    def inspect(self, destination: str, reference: str, timeout: float) -> list[Step]:
        def call(method: str, **params: Any) -> tuple[dict[str, Any], "Response"]:
            return self._call(method, time.monotonic() + timeout, params=params)

        return [proving.formatting(call, destination, reference)]

    def _check_rooms(self, timeout: float) -> Iterator[Finding]:
        for room, address in self._workspace.rooms.items():
            try:
                conversation = self.open(address, time.monotonic() + timeout)
                if isinstance(conversation, Outcome):
                    raise CallFailed(conversation)
                params = {"channel": conversation, "limit": 1}
                self._call("conversations.history", time.monotonic() + timeout, params=params)
            except CallFailed as failure:
                if failure.may_pass:
                    yield Finding("warning", _UNTRIED.format(quoted(room), failure.code))
                    return
                yield Finding("warning", _UNREADABLE.format(quoted(room), failure.code))

    def _call(
        self, method: str, deadline: float, **request: Any
    ) -> tuple[dict[str, Any], "Response"]:
        return client_for(self._base_url).call(self._workspace.token, method, deadline, **request)


_LACKING = "the app lacks {}: where it cannot read history, a post in doubt stays ambiguous"
_UNREADABLE = (
    "the history of room {} cannot be read ({}), so a post in doubt there would stay ambiguous; "
    "invite the app to it and grant the history scopes"
)
_NO_SUCH_METHOD = "Slack has no such method, so check that base_url ends in /api/: {}"
_ROTATING = (
    "this token expires within 12 hours, and Handbell does not renew it; "
    "use an app that has token rotation off"
)
_NO_DIRECT_MESSAGES = "the app lacks im:write: direct messages will fail"
_UNTRIED = "the rooms from {} on could not be tried ({}); check again later"
