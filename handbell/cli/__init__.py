"""The `handbell` command. Each command imports what it needs, so that `submit` starts quickly."""

import sys
import traceback

import typer

from handbell.cli import access, demo, operating, reading, sending, serving, setup, submitting
from notices.errors import HandbellError

app = typer.Typer(
    help="Delivers notifications, and can say what became of each.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (demo, setup, serving, sending, submitting, reading, operating, access):
    app.add_typer(module.commands)


def main() -> None:
    try:
        app(prog_name="handbell")
    except HandbellError as error:
        sys.exit(f"handbell: {error}")
    except Exception as error:
        # Its text could quote a token or a message.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        sys.exit(f"handbell: unexpected {type(error).__name__} at {frame.filename}:{frame.lineno}")
