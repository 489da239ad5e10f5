"""The OpenAPI document.

Routes read their own bodies, so that the key and the size limit come first. FastAPI therefore
cannot see what they take, and is told here.
"""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from handbell.http import problems, shapes
from handbell.tenants import SlackConnection
from notices.request import Request

_REF = "#/components/schemas/{model}"
_MODELS = (Request, SlackConnection, shapes.Resolve, shapes.ProviderReport, shapes.Problem)
_MEANINGS = {
    401: "The key is missing, unknown or revoked.",
    403: "The caller may not do this.",
    404: "There is no such thing, or it is another tenant's.",
    409: "What is stored or configured rules it out.",
    413: "The body is over 1 MiB.",
    422: "The input is at fault. Nothing was stored.",
    503: "The database is away. Try again.",
}
_PERSON_OR_ROOM = [
    {"required": [kind], "properties": {kind: {"type": "string"}}} for kind in ("person", "room")
]


class DocumentedApp(FastAPI):
    def __init__(self, lifespan: Callable[[FastAPI], Any]) -> None:
        super().__init__(
            title="Handbell",
            summary="Delivers notifications, and can say what became of each.",
            version=version("handbell"),
            lifespan=lifespan,
            generate_unique_id_function=lambda route: route.name,
            redirect_slashes=False,
            # Both of these pages load their scripts from another host.
            docs_url=None,
            redoc_url=None,
        )

    def openapi(self) -> dict[str, Any]:
        if self.openapi_schema is None:
            super().openapi()["components"]["schemas"].update(_schemas())
        return super().openapi()


def errors(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {problems.MEDIA_TYPE: {"schema": _ref(shapes.Problem)}}
    return {status: {"description": _MEANINGS[status], "content": content} for status in statuses}


def takes(model: type[BaseModel]) -> dict[str, Any]:
    content = {"application/json": {"schema": _ref(model)}}
    return {"requestBody": {"required": True, "content": content}}


def _ref(model: type[BaseModel]) -> dict[str, str]:
    return {"$ref": _REF.format(model=model.__name__)}


def _schemas() -> dict[str, Any]:
    _, document = models_json_schema([(one, "validation") for one in _MODELS], ref_template=_REF)
    schemas: dict[str, Any] = document["$defs"]
    schemas["To"]["oneOf"] = _PERSON_OR_ROOM
    tenant = schemas["Request"]["properties"]["tenant"]
    tenant["description"] = f"The key's tenant if left out, or else `{tenant.pop('default')}`."
    return schemas
