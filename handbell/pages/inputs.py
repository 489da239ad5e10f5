"""What a browser sends, checked before anything is done with it."""

from enum import StrEnum
from typing import Annotated, TypeVar

from fastapi import Depends, Request
from starlette.requests import ClientDisconnect

from handbell.http.bodies import read_form
from notices.errors import Refusal

E = TypeVar("E", bound=StrEnum)

_MAX_FORM_BYTES = 16 * 1024
_MAX_NAME = 200


async def refuse_odd_text(request: Request) -> None:
    """Bytes that are not UTF-8 were replaced in decoding, which leaves only NUL to fear."""
    values = [value for _, value in request.query_params.multi_items()]
    if any("\0" in text for text in (request.scope["path"], *values)):
        raise Refusal("the address must not hold a NUL character")


async def _form(request: Request) -> dict[str, str]:
    try:
        fields = await read_form(request, _MAX_FORM_BYTES)
    except ClientDisconnect:
        raise Refusal("the form was cut short") from None
    form = {name: value for name, value in fields if value}
    if any("\0" in value for value in form.values()):
        raise Refusal("a form must not hold a NUL character")
    return form


Form = Annotated[dict[str, str], Depends(_form)]


def name(field: str, given: str | None) -> str | None:
    """None for a field that was left empty."""
    if given and len(given) > _MAX_NAME:
        raise Refusal(f"the {field} may have at most {_MAX_NAME} characters")
    return given or None


def choice(field: str, given: str | None, choices: type[E]) -> E | None:
    try:
        return choices(given) if given else None
    except ValueError:
        raise Refusal(f"the {field} must be one of {', '.join(choices)}") from None
