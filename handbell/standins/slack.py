"""A stand-in for the four methods of Slack's Web API that Handbell calls."""

import json
import re
import time
from dataclasses import dataclass
from email.utils import formatdate
from functools import lru_cache
from typing import Any

from . import slack_blocks
from .faults import Unmarked
from .http import Request, Response
from .server import Exchange, StandIn, arrival, utf16_length
from .workspace import Message, Workspace, format_ts, parse_ts

MOST_UNITS_A_MESSAGE = 4000
HISTORY_SCOPES = {"C": "channels:history", "G": "groups:history", "D": "im:history"}
USER_PREFIXES = ("U", "W")
EVENT_TYPE = re.compile(r"[A-Za-z0-9_-]+")
END_OF_TIME = 2**63


@dataclass(frozen=True, slots=True)
class Post:
    token: str
    channel: str
    text: str
    ts: str
    metadata: dict[str, Any] | None
    at: float
    request: dict[str, Any]


class _RefusedError(Exception):
    """Carries Slack's error code."""


class SlackStandIn(StandIn[Post]):
    """Every token is valid and has a workspace to itself. Like Slack, it never deduplicates."""

    send_method = "chat.postMessage"

    def __init__(self, *, host: str = "127.0.0.1", port: int = 0) -> None:
        super().__init__(host=host, port=port)
        self.posts: list[Post] = []
        self.scopes = {"chat:write", "im:write", *HISTORY_SCOPES.values()}
        self.not_member: set[str] = set()
        self.hides_history = False  # As a free plan does with what is old.
        self.refuses_blocks: str | None = None  # The code that every post with blocks gets.
        self.page_size = 200
        self.clock_skew = 0.0
        self._workspaces: dict[str, Workspace] = {}
        self._last_micros = 0

    @property
    def url(self) -> str:
        return f"{super().url}/api/"

    def add_post(self, token: str, channel: str, text: str, bot: bool = False) -> str:
        """Put somebody else's message, or an unmarked one of our bot's, in the history only."""
        message = self._bot_message(token, text) if bot else {"user": "USOMEBODY", "text": text}
        return self._store(token, _conversation(channel), message)

    def rotate(self, token: str, new_token: str) -> None:
        """Have the new token open the same workspace, as the same bot."""
        self._workspaces[new_token] = self._workspace(token)

    def _read(self, request: Request) -> Exchange:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        arguments = _arguments(request)
        call = arrival(
            request.path.removeprefix("/api/"),
            token if scheme.lower() == "bearer" else "",
            arguments.get("channel") or arguments.get("users"),
            arguments.get("text"),
        )
        return Exchange(call, request, arguments)

    async def _perform(self, exchange: Exchange) -> Response:
        try:
            return Response.json(200, {"ok": True, **self._dispatch(exchange)})
        except _RefusedError as refused:
            return self._refusal(str(refused))

    def _refusal(self, code: str | int, detail: str = "") -> Response:
        content: dict[str, Any] = {"ok": False, "error": code}
        if detail:
            content["response_metadata"] = {"messages": [detail]}
        return Response.json(200, content)

    def _rate_limited(self) -> Response:
        return Response.json(429, {"ok": False, "error": "ratelimited"})

    def _usual_headers(self) -> dict[str, str]:
        return {
            "Date": _http_date(int(time.time() + self.clock_skew)),
            "x-oauth-scopes": ",".join(sorted(self.scopes)),
        }

    def _dispatch(self, exchange: Exchange) -> dict[str, Any]:
        if not exchange.call.token:
            raise _RefusedError("not_authed")
        match exchange.call.method:
            case "chat.postMessage":
                return self._post(exchange)
            case "conversations.history":
                return self._history(exchange)
            case "conversations.open":
                return self._open(exchange.call.channel)
            case "auth.test":
                return self._identify(exchange.call.token)
            case _:
                raise _RefusedError("unknown_method")

    def _post(self, exchange: Exchange) -> dict[str, Any]:
        call, arguments = exchange.call, exchange.arguments
        self._require("chat:write")
        channel = _conversation(call.channel)
        if channel[:1] not in HISTORY_SCOPES:
            raise _RefusedError("channel_not_found")
        if not call.text and not arguments.get("blocks"):
            raise _RefusedError("no_text")
        if "blocks" in arguments and (
            error := self.refuses_blocks or slack_blocks.error_in(arguments["blocks"])
        ):
            raise _RefusedError(error)

        answer: dict[str, Any] = {"channel": channel}
        metadata = arguments.get("metadata")
        if isinstance(exchange.fault, Unmarked) or not _acceptable(metadata):
            metadata = None
            answer["warning"] = "invalid_metadata_schema"
            answer["response_metadata"] = {"warnings": ["invalid_metadata_schema"]}

        for text in _split(call.text):
            message = self._bot_message(call.token, text)
            if metadata:
                message["metadata"] = metadata
            if "blocks" in arguments:
                message["blocks"] = arguments["blocks"]
            ts = self._store(call.token, channel, message)
            post = Post(call.token, channel, text, ts, metadata, time.time(), arguments)
            self.posts.append(post)
            if self.on_stored:
                self.on_stored(post)
            answer.update(ts=ts, message=message)
        return answer

    def _history(self, exchange: Exchange) -> dict[str, Any]:
        channel, arguments = exchange.call.channel, exchange.arguments
        if channel[:1] not in HISTORY_SCOPES:
            raise _RefusedError("channel_not_found")
        self._require(HISTORY_SCOPES[channel[0]])
        if channel in self.not_member:
            raise _RefusedError("not_in_channel")

        if self.hides_history:
            return {"messages": [], "has_more": False, "is_limited": True}

        margin = int(_is_true(arguments.get("inclusive")))
        after = (_moment(arguments.get("oldest"), "invalid_ts_oldest") or 0) - margin
        before = (_moment(arguments.get("latest"), "invalid_ts_latest") or END_OF_TIME) + margin
        before = _moment(arguments.get("cursor"), "invalid_cursor") or before
        limit = str(arguments.get("limit") or 100)
        if not limit.isdecimal():
            raise _RefusedError("invalid_arguments")
        size = min(int(limit) or 100, self.page_size)

        workspace = self._workspace(exchange.call.token)
        messages, has_more = workspace.page(channel, after, before, size)
        if not _is_true(arguments.get("include_all_metadata")):
            messages = [_without_payload(message) for message in messages]
        return {
            "messages": messages,
            "has_more": has_more,
            "response_metadata": {"next_cursor": messages[-1]["ts"] if has_more else ""},
        }

    def _open(self, user: str) -> dict[str, Any]:
        self._require("im:write")
        if not user.startswith(USER_PREFIXES):
            raise _RefusedError("user_not_found")
        return {"channel": {"id": _conversation(user)}}

    def _identify(self, token: str) -> dict[str, Any]:
        workspace = self._workspace(token)
        return {
            "url": f"{super().url}/",
            "team": "Stand-in",
            "team_id": workspace.team_id,
            "user": "handbell",
            "user_id": workspace.user_id,
            "bot_id": workspace.bot_id,
        }

    def _require(self, scope: str) -> None:
        if scope not in self.scopes:
            raise _RefusedError("missing_scope")

    def _workspace(self, token: str) -> Workspace:
        return self._workspaces.get(token) or self._workspaces.setdefault(token, Workspace(token))

    def _bot_message(self, token: str, text: str) -> Message:
        workspace = self._workspace(token)
        return {"user": workspace.user_id, "bot_id": workspace.bot_id, "text": text}

    def _store(self, token: str, channel: str, message: Message) -> str:
        with self._lock:  # add_post() comes from another thread
            now = int((time.time() + self.clock_skew) * 1_000_000)
            self._last_micros = max(now, self._last_micros + 1)
            ts = format_ts(self._last_micros)
            message.update(type="message", ts=ts)
            self._workspace(token).add(channel, self._last_micros, message)
        return ts


def _arguments(request: Request) -> dict[str, Any]:
    if not request.headers.get("content-type", "").startswith("application/json"):
        return request.form()
    try:
        content = json.loads(request.body)
    except ValueError:
        return {}
    return content if isinstance(content, dict) else {}


def _conversation(destination: str) -> str:
    return f"D{destination}" if destination.startswith(USER_PREFIXES) else destination


def _acceptable(metadata: object) -> bool:
    return metadata is None or (
        isinstance(metadata, dict)
        and isinstance(metadata.get("event_payload"), dict)
        and EVENT_TYPE.fullmatch(str(metadata.get("event_type", ""))) is not None
    )


def _split(text: str) -> list[str]:
    if utf16_length(text) <= MOST_UNITS_A_MESSAGE:
        return [text]
    parts, units = [""], 0
    for character in text:
        width = utf16_length(character)
        if units + width > MOST_UNITS_A_MESSAGE:
            parts.append("")
            units = 0
        parts[-1] += character
        units += width
    return parts


def _moment(ts: object, error: str) -> int | None:
    try:
        return parse_ts(str(ts)) if ts else None
    except ValueError:
        raise _RefusedError(error) from None


def _is_true(value: object) -> bool:
    return str(value).lower() in ("1", "true")


def _without_payload(message: Message) -> Message:
    if "metadata" not in message:
        return message
    return {**message, "metadata": {"event_type": message["metadata"]["event_type"]}}


@lru_cache(maxsize=1)
def _http_date(second: int) -> str:
    return formatdate(second, usegmt=True)
