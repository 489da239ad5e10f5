"""Commands that erase."""

import typer

commands = typer.Typer()
