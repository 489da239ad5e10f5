"""Commands for suppressed addresses."""

import shlex
from typing import Annotated, Any

import typer

from handbell.cli.common import Json, start, text_option
from handbell.cli.output import complain, inert, print_json, print_table
from handbell.cli.repeats import Commands
from notices.suppression import Cause, Suppression

commands = Commands()
suppression = Commands(help="See and lift what stops messages to an address.", no_args_is_help=True)
commands.add_typer(suppression, name="suppression")

_NONE = "Nothing suppresses this address."


def _checked(given: str) -> str:
    from notices.documents import is_storable

    if not is_storable(given):
        raise typer.BadParameter("must be text in UTF-8")
    return given


Address = Annotated[
    str,
    typer.Argument(metavar="ADDRESS", help="A phone number or e-mail address.", callback=_checked),
]


@suppression.command("show")
def show(address: Address, as_json: Json = False) -> None:
    """List an address's STOP, bounce, complaints and unsubscribes."""
    from handbell import suppressed

    found = suppressed.standing(suppressed.digests_of(address, start().installed))
    if as_json:
        print_json(map(_view, found))
    elif rows := list(map(_row, found)):
        print_table([list(row.values()) for row in rows], list(rows[0]))
    else:
        typer.echo(_NONE)


@suppression.command("lift")
def lift(
    address: Address,
    cause: Annotated[Cause | None, typer.Option(help="Lift only what has this cause.")] = None,
    tenant: Annotated[
        str | None, text_option(help="Lift only this tenant's complaint and unsubscribes.")
    ] = None,
    category: Annotated[
        str | None, text_option(help="Lift only unsubscribes from this category.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Lift a bounce or a provider's refusal.

    The person's own STOP, complaint or unsubscribe stays unless an option picks it out.
    """
    from handbell import suppressed

    digests = suppressed.digests_of(address, start().installed)
    lifted = suppressed.lift(digests, suppressed.Selection(cause, tenant, category))
    left = suppressed.standing(digests)
    if as_json:
        print_json(map(_view, lifted))
    else:
        for one in lifted:
            typer.echo(inert(f"Lifted: {_named(one)}."))
        if not left:
            typer.echo(_NONE)
    for one in left:
        complain(f"not lifted: {_named(one)}; to lift it, give {_options_for(one)}")
    if left and not lifted:
        raise typer.Exit(1)


def _view(one: Suppression) -> dict[str, Any]:
    from notices.times import timestamp

    return {
        "cause": one.cause.value,
        "tenant": one.tenant or None,
        "category": one.category or None,
        "since": timestamp(one.at),
        "until": timestamp(one.until),
        "code": one.code,
        "delivery": one.delivery_id,
    }


def _row(one: Suppression) -> dict[str, Any]:
    from notices.times import when

    return _view(one) | {"since": when(one.at), "until": when(one.until) if one.until else None}


def _named(one: Suppression) -> str:
    category = f" from {one.category}" if one.category else ""
    return f"{one.cause}{category}, for " + (
        f"tenant {one.tenant}" if one.tenant else "all tenants"
    )


def _options_for(one: Suppression) -> str:
    values = {"--cause": one.cause.value, "--tenant": one.tenant, "--category": one.category}
    return " ".join(f"{option} {shlex.quote(value)}" for option, value in values.items() if value)
