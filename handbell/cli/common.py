"""Options and start-up that several commands share."""

import getpass
import logging
import os
import re
from typing import TYPE_CHECKING, Annotated, Any

import typer

from handbell.cli.output import complain
from notices.channel import Channel
from notices.secret import Secret

if TYPE_CHECKING:
    from actors.service import Service

log = logging.getLogger(__name__)


def checked_text(given: str | None) -> str | None:
    if given is not None and not re.fullmatch("[^\ud800-\udfff]{1,200}", given):
        raise typer.BadParameter("must be 1 to 200 characters of UTF-8")
    return given


def text_option(help: str) -> Any:
    return typer.Option(help=help, metavar="TEXT", callback=checked_text)


def option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


Many = list[str] | None
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Yes = Annotated[bool, typer.Option("--yes", help="Act on what the filters match.")]
ByChannel = Annotated[Channel | None, typer.Option(help="Only this channel.")]
ByTenant = Annotated[str | None, text_option(help="Only this tenant.")]
Id = Annotated[str, typer.Argument(metavar="ID", callback=checked_text)]


def start(warn_of_wrong_folder: bool = True) -> "Service":
    from actors.runtime import logs
    from actors.service import config_path, open_service

    logs.configure()
    service = open_service()
    # Else `pause` in the wrong folder would report success, and pause an empty database.
    has_url = Secret("", "HANDBELL_DATABASE_URL", os.environ).is_set()
    is_adrift = not config_path().exists() and not has_url
    if is_adrift and warn_of_wrong_folder:
        log.warning(
            "there is no handbell.toml here, so this uses a database of its own in .handbell/; "
            "change folder, set HANDBELL_CONFIG or run `handbell init`"
        )
    return service


def operator() -> str:
    """Who is stored as having acted."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "an unnamed user"


def pairs(given: Many, flag: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for pair in given or ():
        name, equals, value = pair.partition("=")
        if not name or not equals or name in found:
            raise typer.BadParameter("must be NAME=VALUE, each name once", param_hint=flag)
        found[name] = value
    return found


def moment_in(given: str, flag: str) -> float:
    from notices.request import parse_moment

    try:
        return parse_moment(given).timestamp()
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint=flag) from None


def mention_if_no_worker() -> None:
    from storage import workers

    if not workers.live():
        complain("no worker is running, so nothing is sent yet; start one with `handbell run`")


def scope(tenant: str | None, channel: str | None) -> str:
    """What a pause covers."""
    parts = [f"{name} {one}" for name, one in (("tenant", tenant), ("channel", channel)) if one]
    return " on ".join(parts) or "everything"
