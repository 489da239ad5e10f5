"""The command that sends one type to the people in a CSV file."""

from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from handbell.cli.common import Json, Many, mention_if_no_worker, start, text_option
from handbell.cli.csv_files import CsvFile, Encoding, open_csv
from handbell.cli.output import complain, print_json
from handbell.cli.repeats import Commands
from notices.errors import HandbellError

if TYPE_CHECKING:
    from handbell.broadcast.run import Broadcast

commands = Commands()

_INTERRUPTED = 130


@commands.command()
def broadcast(
    type: Annotated[str, typer.Argument(metavar="TYPE", help="A type from the config.")],
    file: CsvFile,
    batch: Annotated[str, text_option(help="Its name. Each person in a batch gets one notice.")],
    data: Annotated[
        Many, typer.Option(metavar="NAME=VALUE", help="For everyone; or NAME:=JSON. Repeats.")
    ] = None,
    send_at: Annotated[
        str | None, typer.Option(metavar="TIME", help="Not before, as 2027-01-04T09:00Z.")
    ] = None,
    encoding: Encoding = "utf-8",
    tenant: Annotated[str, text_option(help="Whose batch it is.")] = "default",
    yes: Annotated[bool, typer.Option("--yes", help="Send it. Without this, preview.")] = False,
    as_json: Json = False,
) -> None:
    """Send a notification to each person in a CSV file. It is safe to run again.

    The columns are person, and any of name, email, phone, slack_user, locale and timezone. Other
    columns are that person's data. Bad rows are reported, and the good ones are kept.
    """
    from handbell.broadcast.cautions import cautions_for
    from handbell.broadcast.run import Broadcast
    from handbell.cli import broadcast_summary
    from handbell.cli.data import request_with_data
    from notices.people_file import PeopleFile

    fields = {"type": type, "batch": batch, "tenant": tenant, "send_at": send_at}
    request = request_with_data({**fields, "to": [{"person": "each row's"}]}, data)
    with open_csv(file, encoding) as stream:
        rows = PeopleFile(stream)
        service = start(warn_of_wrong_folder=False)
        run = Broadcast(service, request, rows, stores=yes)
        _warn_of_unused(run.columns.unused, rows.columns)
        _go_through(run, stream, stores=yes)
    tally = run.tally
    if tally.refused and not tally.people + tally.already_in_batch:
        for name in run.columns.absent:
            complain(f"no column holds {name!r}; add one, or give everyone --data {name}=VALUE")
    cautions = list(cautions_for(request, tally, service.installed))
    if as_json:
        print_json([broadcast_summary.as_json(request, tally, cautions, is_preview=not yes)])
    else:
        broadcast_summary.print_summary(request, tally, cautions, is_preview=not yes)
    if yes and tally.people > tally.unreachable:
        mention_if_no_worker()
    if tally.refused:
        raise typer.Exit(1)


def _warn_of_unused(unused: list[str], columns: list[str]) -> None:
    from notices.people_file import COLUMNS
    from notices.validation import quoted, suggestion

    absent = [name for name in COLUMNS if name not in columns]
    for name in unused:
        complain(f"no template uses the column {quoted(name)}{suggestion(name.lower(), absent)}")


def _go_through(run: "Broadcast", stream: TextIO, stores: bool) -> None:
    from handbell.cli.broadcast_progress import showing_progress

    kept = "what was stored will be sent, unless you stop it with `handbell batch withdraw`"
    try:
        with showing_progress(stream, "Storing" if stores else "Checking") as show:

            def report(remarks: list[tuple[int, str]]) -> None:
                for line, remark in remarks:
                    complain(f"line {line}: {remark}")
                show(run.tally.rows)

            run.run(report)
    except KeyboardInterrupt:
        after = f"{kept}; to go on, run this command again" if stores else "nothing was stored"
        complain(f"interrupted; {after}")
        raise typer.Exit(_INTERRUPTED) from None
    except HandbellError:
        if stores and run.tally.people:
            complain(f"people who joined the batch before it stopped: {run.tally.people:,}")
        raise
