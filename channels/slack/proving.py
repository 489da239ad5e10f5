"""Reads the test post back, to see whether Slack kept its block."""

from typing import Any

from channels.adapter import CallFailed
from channels.proving import FAILED, PASSED, SAMPLE, UNTRIED, Advice, Step
from channels.slack.history import SCOPES, Call

_INVITE = "Invite the app to the conversation."
ADVICE = Advice(
    look_up_remedies={
        "missing_scope": f"Grant the app {', '.join(SCOPES)}, and install it again.",
        "not_in_channel": _INVITE,
        "channel_not_found": _INVITE,
        "unmarked_post": "Slack kept the post and dropped its marker. Use the bot token (xoxb-) "
        "of an app that was made from the manifest that `handbell init` writes.",
        "posted_by_another_bot": "Give this command the same token as the workers.",
        "history_limited": "The workspace's plan hides part of the history, and only another "
        "plan changes that.",
    }
)
_STEP = "formatting"
_NOT_KEPT = (
    "Slack did not keep the formatting block, so stars and underscores in data may format a "
    "post. Posts still arrive. The worker's log has Slack's code; please report it as a bug."
)


def formatting(call: Call, conversation: str, ts: str) -> Step:
    try:
        page, _ = call(
            "conversations.history", channel=conversation, latest=ts, inclusive=True, limit=1
        )
    except CallFailed as failure:
        return _unread(failure.code)
    match page:
        case {"messages": [{"ts": found} as post, *_]} if found == ts:
            # Slack makes a block of a plain post too, but in that one the stars have become bold.
            if SAMPLE in _text_in(post.get("blocks")):
                return Step(_STEP, PASSED, "Slack kept the block that shows data as it was typed.")
            return Step(_STEP, FAILED, _NOT_KEPT)
    return _unread("not_in_history")


def _unread(code: str) -> Step:
    return Step(_STEP, UNTRIED, f"The post cannot be read back ({code}). See if its stars show.")


def _text_in(part: Any) -> str:
    match part:
        case list():
            return "".join(map(_text_in, part))
        case {"elements": elements}:
            return _text_in(elements)
        case {"text": str(text)}:
            return text
    return ""
