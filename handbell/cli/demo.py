"""The command that shows Handbell at work."""

import signal
from contextlib import suppress
from typing import Annotated

import typer

from handbell.cli.repeats import Commands
from handbell.cli.stopping import StopSignal

commands = Commands()


@commands.command()
def demo(
    stay: Annotated[bool, typer.Option("--stay", help="Keep running, to look around.")] = False,
) -> None:
    """Watch messages being delivered, retried and recovered. Nothing leaves this machine."""
    from handbell.demo.bell import showing_bell
    from handbell.demo.stage import open_stage
    from handbell.demo.story import tell

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the worker is ended too.
    typer.echo("Handbell on SQLite, sending to stand-ins for Slack, Twilio and a mail relay.")
    with open_stage() as stage:
        tell(stage)
        if stay:
            with showing_bell(stage), suppress(KeyboardInterrupt):
                typer.echo(f"\nA page with a live bell is at {stage.application_url}")
                typer.echo(f"Open {stage.url} and sign in with this key. Ctrl-C ends the demo.")
                typer.echo(stage.key)
                typer.echo(f"That is an operator's key. The tenant acme's is {stage.tenants_key}")
                StopSignal().wait()
