"""Commands for stored people."""

import typer

commands = typer.Typer()
person = typer.Typer(help="Show, store and erase people.", no_args_is_help=True)
commands.add_typer(person, name="person")
