"""Refuses a parameter or a body that a `/v1` route would not read.

What a route takes is looked up in the OpenAPI document, so a new route needs to do nothing.
"""

import re
from typing import Any

from fastapi import Request

from handbell.http.bodies import read_small_body
from handbell.http.inputs import authenticate
from handbell.http.tokens import authenticate_person
from notices.errors import Refusal, TooLarge
from notices.validation import field_path, suggestion

_TAKES_NO_BODY = "the body: this route takes none"
# Some HTTP clients send one of these when they are given no body.
_NOTHING = re.compile(rb"(\{\s*\}|null)?")
_LONGEST_NOTHING = 1024
_REMEDIES = {("submit_request", "dry_run"): "; to try a request, send it to POST /v1/preview"}


async def refuse_unread_input(request: Request) -> None:
    if not request.scope["path"].startswith("/v1/"):
        return
    operation = request.app.operations[request.scope["route"].name]
    try:
        if request.scope["query_string"]:
            _check_parameters(request, operation.get("parameters", []))
        if "requestBody" not in operation and await _has_a_body(request):
            raise Refusal(_TAKES_NO_BODY)
    except Refusal:
        if operation.get("security") == [{"token": []}]:
            await authenticate_person(request)
        elif "security" in operation:
            await authenticate(request)  # A missing key is the first thing to hear of.
        raise


def _check_parameters(request: Request, declared: list[dict[str, Any]]) -> None:
    schemas = {one["name"]: one["schema"] for one in declared if one["in"] == "query"}
    seen = set()
    for name, _ in request.query_params.multi_items():
        if name not in schemas:
            field = field_path([name]) or "''"
            hint = _REMEDIES.get((request.scope["route"].name, name)) or suggestion(name, schemas)
            raise Refusal.at(field, f"is not a parameter of this route{hint}")
        if name in seen and not _is_a_list(schemas[name]):
            raise Refusal.at(name, "is given more than once, but takes one value")
        seen.add(name)


def _is_a_list(schema: dict[str, Any]) -> bool:
    return any(one.get("type") == "array" for one in schema.get("anyOf", [schema]))


async def _has_a_body(request: Request) -> bool:
    try:
        body = await read_small_body(request, _LONGEST_NOTHING, _TAKES_NO_BODY)
    except TooLarge:
        return True
    return not _NOTHING.fullmatch(body.strip())
