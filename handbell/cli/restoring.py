"""The command that follows a restore."""

from typing import Annotated

import typer

from handbell.cli.bulk import Report
from handbell.cli.common import Json, operator, start

commands = typer.Typer()


@commands.command()
def restored(
    lost_at: Annotated[str, typer.Option(metavar="TIME", help="When the old database was lost.")],
    yes: Annotated[bool, typer.Option("--yes", help="Go ahead; else only preview.")] = False,
    as_json: Json = False,
) -> None:
    """Fail what may have gone since a backup. Run it before any worker starts."""
    from handbell import restore
    from notices.request import parse_moment

    try:
        moment = parse_moment(lost_at).timestamp()
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--lost-at") from None
    start()
    report = Report("failed as restored", is_bulk=True, is_preview=not yes, as_json=as_json)
    for id in restore.give_up(moment, operator(), preview=not yes):
        report.done(id)
    report.finish()
