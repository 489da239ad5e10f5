"""The command that follows a restore."""

from typing import Annotated

import typer

from handbell.cli.bulk import BulkOutput
from handbell.cli.common import Json, moment_in, operator, start
from handbell.cli.output import complain
from handbell.cli.repeats import Commands

commands = Commands()


@commands.command()
def restored(
    lost_at: Annotated[
        str | None, typer.Option(metavar="TIME", help="When the old database was lost.")
    ] = None,
    nothing_lost: Annotated[
        bool, typer.Option("--nothing-lost", help="Nothing was sent after the copy was made.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Go ahead; else only preview.")] = False,
    as_json: Json = False,
) -> None:
    """After a restore, stop messages that may already have been sent from going again."""
    from handbell import restore
    from storage import restores

    if (lost_at is not None) == nothing_lost:
        raise typer.BadParameter("give either --lost-at, or --nothing-lost for a planned move")
    moment = None if lost_at is None else moment_in(lost_at, "--lost-at")
    service = start()
    if restores.noticed_at() is None:
        complain("no restore was noticed, so nothing is kept back; go on only after a snapshot")
    to_release = restore.count_kept_back()
    output = BulkOutput(
        service, "failed as restored", is_bulk=True, is_preview=not yes, as_json=as_json
    )
    for ids in () if moment is None else restore.give_up(moment, operator(), preview=not yes):
        to_release -= len(ids)
        for id in ids:
            output.done(id)
    output.flush()
    if yes:
        restore.release()
    if to_release > 0:
        verb = "may now go" if yes else "would go"
        typer.echo(f"{to_release:,} that were kept back {verb}.", err=as_json)
    output.finish()
