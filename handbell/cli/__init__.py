"""The `handbell` command. Each command imports what it needs, so that `submit` starts quickly."""

import os
import sys
import traceback
from typing import Annotated

import typer

from handbell.cli import (
    access,
    batches,
    broadcasting,
    demo,
    erasing,
    mailbox,
    operating,
    people,
    reading,
    restoring,
    sending,
    serving,
    setup,
    submitting,
    suppressions,
    usage,
    webhooks,
)
from handbell.cli.output import complain
from notices.errors import HandbellError

app = typer.Typer(
    help="Delivers notifications, and can say what became of each.",
    no_args_is_help=True,
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (
    demo,
    setup,
    serving,
    mailbox,
    sending,
    submitting,
    broadcasting,
    batches,
    reading,
    operating,
    restoring,
    people,
    erasing,
    suppressions,
    webhooks,
    access,
    usage,
):
    app.add_typer(module.commands)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"handbell {version('handbell')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    try:
        app(prog_name="handbell")
    except HandbellError as error:
        complain(str(error))
        sys.exit(1)
    except Exception as error:
        # Its text could quote a token or a message.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        number = error.errno if isinstance(error, OSError) else None
        cause = f" ({os.strerror(number)})" if number else ""
        complain(f"unexpected {type(error).__name__}{cause} at {frame.filename}:{frame.lineno}")
        sys.exit(1)
