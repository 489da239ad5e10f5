"""The OpenAPI document.

Routes read their own bodies, so that the key and the size limit come first. FastAPI therefore
cannot see what they take, and is told here.
"""

from collections.abc import Callable
from functools import cached_property
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, TypeAdapter
from pydantic.json_schema import models_json_schema

from channels.hook import Hook, IncomingHook, SignedHook, SignedRoute
from handbell import answers
from handbell.http import problems, shapes
from handbell.http.scopes import scope_of
from handbell.people import PersonFields
from handbell.tenants import SlackConnection
from notices.request import Request
from notices.scope import Scope

_REF = "#/components/schemas/{model}"
_MODELS = (
    Request,
    PersonFields,
    SlackConnection,
    shapes.Resolve,
    shapes.TokenWanted,
    shapes.ReadThrough,
    shapes.Choices,
    shapes.ProviderReport,
    shapes.Problem,
)
_MEANINGS = {
    400: "The call is not valid HTTP, or its body was cut short.",
    401: "The key is missing, unknown or revoked.",
    403: "The key's role, tenant or scopes do not allow this.",
    404: "There is no such thing, or it is another tenant's.",
    408: "The headers and the body did not arrive within 30 seconds.",
    409: "What is stored or configured rules it out.",
    410: "Events after the cursor were deleted, or the database was restored since.",
    413: "The body is over 1 MiB, or a callback's form is over 32 KiB or 100 fields.",
    414: "The address has over 1,000 parameters.",
    422: "The input is at fault. Nothing was stored.",
    429: "The person has too many streams open.",
    431: "The request line and headers are over 64 KiB, or there are over 200 headers.",
    503: "The database is away, or too many calls are waiting. Try again.",
}
_RULES = (
    "Each `/v1` route answers 422 to a query parameter that it does not list, to a repeat of one "
    "that is not an array, and to a body that holds anything when it takes none."
)
_HOOK_PASSWORD = {
    "type": "http",
    "scheme": "basic",
    "description": "Any user name, with the hook's secret as the password.",
}
_PERSON_OR_ROOM = [
    {"required": [kind], "properties": {kind: {"type": "string"}}} for kind in ("person", "room")
]


class DocumentedApp(FastAPI):
    def __init__(self, lifespan: Callable[[FastAPI], Any], dependencies: list[Any]) -> None:
        self._scopes: dict[str, Scope | None] = {}
        super().__init__(
            title="Handbell",
            summary="Delivers notifications, and can say what became of each.",
            version=version("handbell"),
            description=_RULES,
            lifespan=lifespan,
            dependencies=dependencies,
            responses=errors(400, 408, 414, 431),
            generate_unique_id_function=self._operation_id,
            redirect_slashes=False,
            # Both of these pages load their scripts from another host.
            docs_url=None,
            redoc_url=None,
        )

    def openapi(self) -> dict[str, Any]:
        if self.openapi_schema is None:
            document = super().openapi()
            for methods in document["paths"].values():
                for operation in methods.values():
                    self._name_scope(operation)
            components = document["components"]
            components["schemas"].update(_schemas())
            components["securitySchemes"]["hook_password"] = _HOOK_PASSWORD
        return super().openapi()

    def _operation_id(self, route: APIRoute) -> str:
        self._scopes[route.name] = scope_of(route.endpoint)
        return route.name

    def _name_scope(self, operation: dict[str, Any]) -> None:
        if scope := self._scopes[operation["operationId"]]:
            ways = operation.get("security", [])
            operation["security"] = [{"key": [scope]} if "key" in one else one for one in ways]
            operation["responses"].setdefault("403", errors(403)[403])

    @cached_property
    def operations(self) -> dict[str, dict[str, Any]]:
        """What the document says of each route, by the route's name."""
        paths = self.openapi()["paths"].values()
        return {one["operationId"]: one for methods in paths for one in methods.values()}


def errors(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {problems.MEDIA_TYPE: {"schema": _ref(shapes.Problem)}}
    return {status: {"description": _MEANINGS[status], "content": content} for status in statuses}


def takes(model: type[BaseModel], required: bool = True) -> dict[str, Any]:
    content = {"application/json": {"schema": _ref(model)}}
    return {"requestBody": {"required": required, "content": content}}


def describe_hook(hook: Hook) -> dict[str, Any]:
    """The arguments that document its route."""
    content = {media_type: {"schema": schema} for media_type, schema in hook.bodies.items()}
    extra: dict[str, Any] = {"requestBody": {"content": content}}
    if isinstance(hook, SignedRoute):
        success, responses = "The signature is good.", errors(403, 413, 422, 503)
        query = [_text_parameter("query", "attempt")] if isinstance(hook, SignedHook) else []
        extra["parameters"] = [*query, _text_parameter("header", hook.signature_header)]
    else:
        success, responses = "The password is good, whatever the body held.", errors(401, 413, 503)
        responses[401]["description"] = "The password is missing or wrong."
        responses[413]["description"] = f"The body is over {hook.max_bytes // 1024**2} MiB."
        extra["security"] = [{"hook_password": []}]
    answer: dict[str, Any] = {"status_code": 204}
    if isinstance(hook, IncomingHook):
        answer = {"status_code": 200, "response_class": Response}
        responses[200] = {"content": {hook.answer_type: {"schema": {"type": "string"}}}}
    return {
        "name": hook.name,
        "description": hook.description,
        **answer,
        "response_description": success,
        "responses": responses,
        "openapi_extra": extra,
    }


def _text_parameter(place: str, name: str) -> dict[str, Any]:
    schema = {"type": "string", "default": "", "title": name.title()}
    return {"name": name, "in": place, "required": False, "schema": schema}


def _ref(model: type[BaseModel]) -> dict[str, str]:
    return {"$ref": _REF.format(model=model.__name__)}


def _stream_schema() -> dict[str, Any]:
    """No route answers with it alone, so FastAPI does not see it."""
    schema = TypeAdapter(answers.InboxSummary).json_schema(ref_template=_REF)
    del schema["$defs"]
    return {"InboxSummary": schema}


def _schemas() -> dict[str, Any]:
    _, document = models_json_schema([(one, "validation") for one in _MODELS], ref_template=_REF)
    schemas: dict[str, Any] = document["$defs"]
    schemas |= _stream_schema()
    schemas["To"]["oneOf"] = _PERSON_OR_ROOM
    tenant = schemas["Request"]["properties"]["tenant"]
    tenant["description"] = f"The key's tenant if left out, or else `{tenant.pop('default')}`."
    return schemas
