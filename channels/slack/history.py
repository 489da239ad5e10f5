"""Marks each post with its attempt, and finds the marks again in a conversation's history."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from channels.adapter import CallFailed, Doubt
from notices.outcome import Absent, Answer, CannotTell, Found, Kind, Outcome

SCOPES = ("channels:history", "groups:history", "im:history")

_EVENT_TYPE = "handbell_attempt"  # Slack drops metadata whose type has a dot in it.
# Slack's clock stamps the posts, and ours timed the attempt. This much is allowed between them,
# on top of any difference that Slack's Date header shows.
_SKEW_SECONDS = 300
# Reading on past the window also finds a post that landed later than should be possible.
_READ_ON_SECONDS = 3600
_MAX_PAGES = 200
_MORE_TRIES_OF_A_PAGE = 2
_RATE_LIMIT_SECONDS = 1  # Where Slack names no wait.
_TS = re.compile(r"[0-9]{1,20}\.[0-9]{1,10}")

Call = Callable[..., tuple[dict[str, Any], Any]]


def marker(attempt: str) -> dict[str, Any]:
    return {"event_type": _EVENT_TYPE, "event_payload": {"attempt": attempt}}


def attempt_in(message: Any) -> str | None:
    match message:
        case {"metadata": {"event_type": kind, "event_payload": {"attempt": str(attempt)}}}:
            return attempt if kind == _EVENT_TYPE else None
    return None


def is_ts(given: Any) -> bool:
    return isinstance(given, str) and bool(_TS.fullmatch(given))


def cannot_tell(failed: Outcome) -> CannotTell:
    # Each sort of conversation has a history scope of its own.
    is_local = failed.kind is Kind.REFUSED or failed.code == "missing_scope"
    return CannotTell(failed.code or failed.kind.value, failed.delay, not is_local)


def search(
    call: Call, conversation: str, doubts: Sequence[Doubt], now: float, deadline: float
) -> dict[str, Answer]:
    """One read of the conversation answers every doubt. `deadline` is on `time.monotonic()`."""
    wanted = {doubt.attempt: doubt for doubt in doubts}
    found: dict[str, Answer] = {}
    suspect: dict[str, Answer] = {}
    rest: Answer = Absent()
    try:
        identity, response = call("auth.test")
        bot = identity.get("bot_id")
        margin = _SKEW_SECONDS + abs((response.time_in("date") or now) - now)
        oldest = max(min(doubt.earliest for doubt in doubts) - margin, 0)
        latest = max(doubt.latest for doubt in doubts) + margin + _READ_ON_SECONDS
        for message in _messages(call, conversation, oldest, latest, deadline):
            attempt, at = attempt_in(message), float(message["ts"])
            is_ours = (
                message.get("bot_id") == bot if bot else message.get("user") == identity["user_id"]
            )
            if attempt in wanted and is_ours:
                found[attempt] = Found(message["ts"])
                if len(found) == len(wanted):
                    break
            elif attempt in wanted:
                suspect[attempt] = CannotTell("posted_by_another_bot")
            elif is_ours and not attempt:
                # Slack can drop a marker and keep the post.
                for doubt in doubts:
                    if doubt.earliest - margin <= at <= doubt.latest + margin:
                        suspect[doubt.attempt] = CannotTell("unmarked_post")
    except CallFailed as failure:
        rest = cannot_tell(failure.outcome)
    except (AttributeError, KeyError, TypeError, ValueError):
        rest = CannotTell("unrecognised_answer")
    return dict.fromkeys(wanted, rest) | suspect | found


def _messages(
    call: Call, conversation: str, oldest: float, latest: float, deadline: float
) -> Iterator[Any]:
    """Ends only if the read was complete."""
    # With more than six decimals, Slack answers an empty list and no error.
    query = {"channel": conversation, "oldest": f"{oldest:.6f}", "latest": f"{latest:.6f}"}
    for _ in range(_MAX_PAGES):
        page = _later_page(call, query, deadline) if "cursor" in query else _page(call, query)
        messages = page["messages"]
        if not isinstance(messages, list) or not all(is_ts(one["ts"]) for one in messages):
            raise TypeError
        yield from messages
        if page.get("is_limited"):  # The workspace's plan hides some of its history.
            raise CallFailed(Outcome(Kind.REFUSED, "history_limited"))
        query["cursor"] = (page.get("response_metadata") or {}).get("next_cursor") or ""
        if not query["cursor"]:
            if page.get("has_more"):
                break
            return
    raise CallFailed(Outcome(Kind.REFUSED, "history_incomplete"))


def _page(call: Call, query: dict[str, str]) -> dict[str, Any]:
    page, _ = call("conversations.history", **query, include_all_metadata=True, limit=200)
    return page


def _later_page(call: Call, query: dict[str, str], deadline: float) -> dict[str, Any]:
    """Asks again after a passing fault. Starting over, a long read might never reach its end."""
    for _ in range(_MORE_TRIES_OF_A_PAGE):
        try:
            return _page(call, query)
        except CallFailed as failure:
            failed = failure.outcome
            wait = (failed.delay or _RATE_LIMIT_SECONDS) if failed.rate_limited else 0
            if failed.kind not in (Kind.RETRY, Kind.UNKNOWN) or time.monotonic() + wait >= deadline:
                raise
            time.sleep(wait)
    return _page(call, query)
