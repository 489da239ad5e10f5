"""Commands that show and withdraw a batch."""

from typing import TYPE_CHECKING, Annotated

import typer

from handbell.cli.common import Json, checked_text, operator, start, text_option
from handbell.cli.output import inert, print_json, print_table
from handbell.cli.repeats import Commands
from notices.status import Status

if TYPE_CHECKING:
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

    start()
    _print(batches.show(tenant_names.meant(tenant), name), as_json)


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
    notices = f"{shown['notices']:,} notice{'s' * (shown['notices'] != 1)}"
    typer.echo(inert(f"{shown['name']}  {shown['type']}  tenant {shown['tenant']}  {notices}"))
    print_table(
        (channel, ", ".join(f"{count:,} {status}" for status, count in counts.items()))
        for channel, counts in shown["deliveries"].items()
    )
    if shown["reasons"]:
        typer.echo()
        print_table(
            [(r["channel"], r["status"], r["reason"], f"{r['count']:,}") for r in shown["reasons"]],
            ("channel", "status", "reason", "count"),
        )
    if shown["withdrawn"]:
        typer.echo("\nIt is withdrawn, and nothing more of it will be sent.")
        if any(Status.QUEUED in counts for counts in shown["deliveries"].values()):
            typer.echo("The workers will mark what is still queued as cancelled.")
