"""Commands for suppressed addresses."""

import typer

commands = typer.Typer()
