"""Each route and page that takes a key names the scope that it needs, with `@needs`."""

from collections.abc import Callable
from typing import Any, TypeVar

from starlette.requests import Request

from notices.errors import Code, Forbidden
from notices.scope import Scope
from storage.access.keys import Key

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])

_NEEDED: dict[Callable[..., Any], Scope] = {}


def needs(scope: Scope) -> Callable[[Endpoint], Endpoint]:
    def note(endpoint: Endpoint) -> Endpoint:
        _NEEDED[endpoint] = scope
        return endpoint

    return note


def scope_of(endpoint: Callable[..., Any]) -> Scope | None:
    return _NEEDED.get(endpoint)


def admit(request: Request, key: Key) -> Key:
    """Every good key passes through here. A route that names no scope serves no key at all."""
    request.state.key_uses.add(key.id)
    endpoint = request.scope["endpoint"]
    if (scope := scope_of(endpoint)) is None:
        raise LookupError(f"{endpoint.__name__} takes a key, so it must name a scope with @needs")
    if not key.may(scope):
        raise Forbidden(f"this needs a key with the scope {scope}", code=Code.MISSING_SCOPE)
    return key
