"""The options by which `list`, `retry` and `resolve` choose deliveries."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from handbell.cli.common import Many, checked_text
from notices.channel import Channel
from notices.status import Status


def _checked(given: Many) -> Many:
    for one in given or ():
        checked_text(one)
    return given


def _texts(help: str) -> Any:
    return Annotated[Many, typer.Option(help=f"{help} Repeats.", metavar="TEXT", callback=_checked)]


_OPTIONS = {
    "status": Annotated[list[Status] | None, typer.Option(help="Only this status. Repeats.")],
    "tenant": _texts("Only this tenant."),
    "channel": Annotated[list[Channel] | None, typer.Option(help="Only this channel. Repeats.")],
    "reason": _texts("Only this reason."),
    "key": _texts("Only requests with this key."),
    "person": _texts("Only this person."),
    "room": _texts("Only this room."),
    "batch": _texts("Only this batch."),
    "digest": _texts("Only those that this notice, a digest, carries."),
}


def with_filters(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command these options. They reach it as one `Filter`, in its parameter `wanted`."""

    @wraps(command)
    def filtered(**given: Any) -> None:
        from storage.reads.search import Filter

        values: dict[str, Any] = {name: tuple(given.pop(name) or ()) for name in _OPTIONS}
        command(wanted=Filter(**values), **given)

    # Typer learns a command's options from its signature and annotations.
    own = [one for one in inspect.signature(command).parameters.values() if one.name != "wanted"]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in _OPTIONS.items()
    ]
    filtered.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
    filtered.__annotations__ = {one.name: one.annotation for one in own + added}
    return filtered
