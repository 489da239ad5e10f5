"""Commands that show and withdraw a batch."""

from typing import TYPE_CHECKING, Annotated

import typer

from handbell.cli.common import Json, checked_text, operator, start, text_option
from handbell.cli.output import inert, print_json, print_table
from handbell.cli.repeats import Commands
from handbell.plurals import counted
from notices.channel import Channel
from notices.status import Status

if TYPE_CHECKING:
    from actors.service import Service
    from handbell import answers

commands = typer.Typer()
batch = Commands(help="Show and withdraw batches.", no_args_is_help=True)
commands.add_typer(batch, name="batch")

BatchName = Annotated[str, typer.Argument(metavar="NAME", callback=checked_text)]
Tenant = Annotated[str, text_option(help="Whose batch it is.")]


@batch.command("show")
def show_batch(name: BatchName, tenant: Tenant = "default", as_json: Json = False) -> None:
    """Show how far a batch has come, and why any of it did not go."""
    from handbell import batches, tenant_names

    service = start()
    shown = batches.show(tenant_names.meant(tenant), name)
    _print(shown, as_json)
    if not as_json and not shown["withdrawn"]:
        _mention_daily_limit(shown, service)


@batch.command("withdraw")
def withdraw_batch(name: BatchName, tenant: Tenant = "default", as_json: Json = False) -> None:
    """Stop all that a batch has not yet sent. This cannot be undone."""
    from handbell import batches, tenant_names

    start()
    _print(batches.withdraw(tenant_names.meant(tenant), name, operator()), as_json)


def _print(shown: "answers.Batch", as_json: bool) -> None:
    if as_json:
        print_json([shown])
        return
    notices = counted(shown["notices"], "notice")
    typer.echo(inert(f"{shown['name']}  {shown['type']}  tenant {shown['tenant']}  {notices}"))
    print_table(
        (channel, ", ".join(f"{count:,} {status}" for status, count in counts.items()))
        for channel, counts in shown["deliveries"].items()
    )
    if shown["reasons"]:
        typer.echo()
        print_table(
            map(_reason_row, shown["reasons"]), ("channel", "status", "reason", "count", "meaning")
        )
    if shown["withdrawn"]:
        typer.echo("\nIt is withdrawn, and nothing more of it will be sent.")
        if any(Status.QUEUED in counts for counts in shown["deliveries"].values()):
            typer.echo("The workers will mark what is still queued as cancelled.")


def _reason_row(one: "answers.BatchReason") -> tuple[str, ...]:
    from handbell.explaining.reasons import Reader, in_plain_words

    meaning = in_plain_words(
        Channel(one["channel"]), Status(one["status"]), one["reason"], Reader.SHELL
    )
    return one["channel"], one["status"], one["reason"], f"{one['count']:,}", meaning


def _mention_daily_limit(shown: "answers.Batch", service: "Service") -> None:
    from storage.queue import daily_segments

    has_limited_queue = any(
        Status.QUEUED in counts and service.installed.daily_segments(Channel(channel))
        for channel, counts in shown["deliveries"].items()
    )
    at_limit = {one.tenant for one in daily_segments.at_their_limit()}
    if has_limited_queue and shown["tenant"] in at_limit:
        typer.echo(
            "\nIts tenant has met its daily limit for texts. Until midnight UTC, bulk texts that "
            "do not fit wait, and others are skipped."
        )
