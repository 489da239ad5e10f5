"""Refuses an option that takes one value and is given twice. Typer would keep only the last."""

from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

import typer
from typer.core import TyperCommand, TyperOption

Command = TypeVar("Command", bound=Callable[..., Any])


class Commands(typer.Typer):
    """A module's commands. Use it in place of `typer.Typer`."""

    def command(self, name: str | None = None, **settings: Any) -> Callable[[Command], Command]:
        return super().command(name, cls=_RefusingRepeats, **settings)


class _RefusingRepeats(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and isinstance(option, TyperOption) and _takes_one_value(option):
                raise typer.BadParameter(f"takes one value, and was given {times}", ctx, option)
        try:
            return super().parse_args(ctx, args)
        except typer.BadParameter as error:
            error.message = error.message.removeprefix("Value error, ")  # Left by pydantic.
            raise


def _takes_one_value(option: TyperOption) -> bool:
    return not option.multiple and not option.is_flag
