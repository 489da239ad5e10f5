"""The `--data` option: NAME=TEXT, or NAME:=JSON for any other kind of value."""

import json
import os
from typing import Any

import typer

from handbell.cli.common import Many, pairs
from notices.documents import load_json
from notices.errors import Refusal
from notices.request import Request, parse_request
from notices.validation import quoted


def request_with_data(fields: dict[str, Any], given: Many) -> Request:
    other_members = json.dumps(fields)[1:-1]
    return parse_request(f'{{"data": {data_as_json(given)}, {other_members}}}'.encode())


def data_as_json(given: Many) -> str:
    """An object in which JSON stands as it was typed, so that 1.50 keeps its spelling."""
    members: dict[str, str] = {}
    for typed, value in pairs(given, "--data").items():
        name = typed.removesuffix(":")
        if not name or name in members:
            raise typer.BadParameter(
                "must be NAME=VALUE or NAME:=JSON, each name once", param_hint="--data"
            )
        members[name] = json.dumps(value) if name == typed else _checked(name, value)
    return "{" + ", ".join(f"{json.dumps(name)}: {one}" for name, one in members.items()) + "}"


def _checked(name: str, value: str) -> str:
    try:
        load_json(os.fsencode(value))
    except Refusal as refusal:
        cause = str(refusal).removeprefix("the request: ")
        remedy = "for plain text, write = in place of :="
        if value.lower() in ("true", "false", "null", "none"):
            remedy = "JSON spells these true, false and null"
        raise typer.BadParameter(
            f"{quoted(name)}: {cause}; {remedy}", param_hint="--data"
        ) from None
    return value
