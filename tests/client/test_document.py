"""The client's shapes and routes, held to the server's OpenAPI document."""

import inspect
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from types import NoneType, UnionType
from typing import get_args, get_origin, get_type_hints, is_typeddict

import httpx
import pytest

from handbell.http.app import create_app
from handbell_client import Handbell, HandbellError, shapes

from .support import client_of

REQUEST = {"type": "alert", "to": [{"room": "ops"}]}
ARGUMENTS = {
    "send": REQUEST,
    "preview": REQUEST,
    "resolve": {"delivery_id": "ID", "status": "failed"},
    "deliveries": dict.fromkeys(shapes.DeliveryFilters.__annotations__, "failed"),
    "events": {"after": "00000000-1"},
}
JSON_TYPES = {
    str: "string",
    datetime: "string",
    int: "integer",
    bool: "boolean",
    NoneType: "null",
    list: "array",
    Sequence: "array",
    dict: "object",
    Mapping: "object",
}
METHODS = [name for name in vars(Handbell) if not name.startswith("_") and name != "close"]


@pytest.fixture
def document(embedded):
    return create_app(embedded.service).openapi()


def choices_in(schema, document):
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return choices_in(document["components"]["schemas"][name], document)
    if "type" in schema:
        return [schema]
    return [choice for one in schema["anyOf"] for choice in choices_in(one, document)]


def assert_alike(hint, schema, document, is_sent=False, beside=()):
    """Null may be sent for any field that is optional, though the document does not say so."""
    hints = get_args(hint) if isinstance(hint, UnionType) else [hint]
    ours = {"object" if is_typeddict(h) else JSON_TYPES[get_origin(h) or h]: h for h in hints}
    # The first of each kind is what comes without `Prefer`.
    theirs = {choice["type"]: choice for choice in reversed(choices_in(schema, document))}
    assert ours.keys() ^ theirs.keys() <= ({"null"} if is_sent else set()), (hint, schema)
    for kind in ours.keys() & theirs.keys():
        hint, schema = ours[kind], theirs[kind]
        if is_typeddict(hint):
            fields = get_type_hints(hint)
            assert fields.keys() == schema["properties"].keys() - set(beside), hint
            assert hint.__required_keys__ == set(schema.get("required", ())) - set(beside), hint
            for name, field in fields.items():
                assert_alike(field, schema["properties"][name], document, is_sent)
        elif isinstance(inner := schema.get("items") or schema.get("additionalProperties"), dict):
            assert_alike(get_args(hint)[-1], inner, document, is_sent)


def call_made_by(name):
    calls = []

    def refuse(request):
        calls.append(request)
        return httpx.Response(404)

    with client_of("http://127.0.0.1", tenant="acme", transport=httpx.MockTransport(refuse)) as one:
        method = getattr(one, name)
        arguments = ARGUMENTS.get(name) or {
            parameter.name: "ID"
            for parameter in inspect.signature(method).parameters.values()
            if parameter.default is parameter.empty and parameter.kind != parameter.VAR_KEYWORD
        }
        with suppress(HandbellError):
            next(method(**arguments))  # A list is not fetched until it is read.
    [call] = calls
    return call


def test_each_method_calls_a_documented_route_and_has_the_shape_of_its_answer(document):
    routes = {re.sub(r"{\w+}", "ID", path): route for path, route in document["paths"].items()}
    for name in METHODS:
        call = call_made_by(name)
        operation = routes[call.url.path][call.method.lower()]
        taken = {one["name"] for one in operation.get("parameters", ()) if one["in"] == "query"}
        assert set(call.url.params) <= taken, name
        assert ("tenant" in call.url.params) == ("tenant" in taken), name
        if call.content:
            body = operation["requestBody"]["content"]["application/json"]["schema"]
            fields = choices_in(body, document)[0]["properties"]
            assert json.loads(call.content).keys() <= fields.keys(), name

        answer = operation["responses"][min(operation["responses"])]
        hint = get_type_hints(getattr(Handbell, name))["return"]
        if hint is int:  # One field of a page.
            continue
        schema = answer["content"]["application/json"]["schema"]
        if get_origin(hint) is Iterator:
            [hint] = get_args(hint)
            if name != "follow":
                schema = choices_in(schema, document)[0]["properties"]["items"]["items"]
        assert_alike(hint, schema, document)


def test_what_is_sent_has_every_field_and_filter_that_the_server_takes(document):
    schemas = document["components"]["schemas"]
    assert_alike(shapes.RequestFields, schemas["Request"], document, True, ["type", "tenant"])
    assert_alike(shapes.PersonFields, schemas["PersonFields"], document, True, ["id"])
    filters = {one["name"] for one in document["paths"]["/v1/deliveries"]["get"]["parameters"]}
    assert shapes.DeliveryFilters.__annotations__.keys() == filters - {"tenant", "limit", "cursor"}
