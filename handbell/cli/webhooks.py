"""Commands for webhooks."""

from typing import Annotated

import typer

from handbell.cli.common import Json, mention_if_no_worker, moment_in, start
from handbell.cli.output import print_json, print_one, print_table
from handbell.cli.repeats import Commands

commands = Commands()
webhook = Commands(help="See how webhooks stand, and send events again.", no_args_is_help=True)
commands.add_typer(webhook, name="webhook")

_COLUMNS = ("name", "origin", "state", "code", "lag_seconds", "unsent", "retrying", "given_up")


@webhook.command("list")
def list_webhooks(as_json: Json = False) -> None:
    """List the config's webhooks, and how far behind each is."""
    from handbell import webhooks

    found = webhooks.standings(start().settings)
    if as_json:
        print_json(found)
    elif found:
        print_table(([one[column] for column in _COLUMNS] for one in found), _COLUMNS)
    else:
        typer.echo("The config has no webhook. Add one as [webhooks.NAME].")


@webhook.command()
def replay(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    since: Annotated[str, typer.Option(metavar="TIME", help="Such as 2027-01-31T09:00:00Z.")],
    as_json: Json = False,
) -> None:
    """Send a webhook its events again, from a time on. The feed keeps 7 days of them."""
    from handbell import webhooks

    moment = moment_in(since, "--since")
    events = webhooks.replay(start().settings, name, moment)
    print_one(as_json, {"webhook": name, "events": events}, f"Events to send again: {events:,}.")
    if events:
        mention_if_no_worker()
