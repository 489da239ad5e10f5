"""Opens the CSV file that a command was given."""

from typing import Annotated, TextIO

import typer

from handbell.cli.common import text_option
from notices.errors import Refusal

CsvFile = Annotated[str, typer.Argument(metavar="FILE", help="CSV with a header; - for stdin.")]
Encoding = Annotated[str, text_option(help="Such as windows-1252 or utf-16.")]


def open_csv(file: str, encoding: str) -> TextIO:
    source = 0 if file == "-" else file
    try:
        return open(source, encoding=encoding, errors="surrogateescape", newline="")  # noqa: PTH123
    except OSError as error:
        raise Refusal(f"cannot read {file}: {error.strerror}") from None
    except LookupError:
        cause = "must be an encoding, such as windows-1252 or utf-16"
        raise typer.BadParameter(cause, param_hint="--encoding") from None
