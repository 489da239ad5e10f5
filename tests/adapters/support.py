"""Adapters built as the config would build them, and attempts to give them."""

import json
import time
from pathlib import Path

from channels.adapter import Attempt
from channels.slack.adapter import SlackAdapter
from channels.slack.settings import SlackApiSettings
from handbell.standins import faults
from notices.ids import new_attempt_id
from notices.integrations import Workspace

EXAMPLE = Path(__file__).parents[2] / "examples" / "sms-gateway"
TOKEN = "xoxb-adapter"


def slack_adapter(url, token=lambda: TOKEN, rooms=None, settings=SlackApiSettings, **more):
    workspace = Workspace({"ops": "C0OPS"} if rooms is None else rooms, token)
    return SlackAdapter(settings(base_url=url, **more), workspace, "in the test")


def attempt(text="hello", to="C0OPS", seconds=10):
    return Attempt(new_attempt_id("dlv_1"), to, text, time.monotonic() + seconds)


def answer(content, status=200, **options):
    return faults.RawAnswer(status, json.dumps(content).encode(), **options)


def methods(slack):
    return [call.method for call in slack.calls]
