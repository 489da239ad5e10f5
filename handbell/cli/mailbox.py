"""The command that shows mail on the screen, for trying Handbell without a relay."""

from typing import TYPE_CHECKING, Annotated

import typer

from handbell.cli.output import inert
from handbell.cli.repeats import Commands
from handbell.cli.stopping import StopSignal
from notices.errors import SetupError

if TYPE_CHECKING:
    from handbell.standins import ReceivedMail

commands = Commands()

_PORT = 8026
# What `handbell init --mailbox` adds to the config.
TABLE = f"""
# Mail goes to `handbell mailbox`, which only prints it. Replace this table to send real mail.
[channels.email]
host = "127.0.0.1"
port = {_PORT}
security = "none"
from = "Acme <notify@example.com>"
"""


@commands.command()
def mailbox(
    port: Annotated[int, typer.Option(min=1, max=65535, help="Its port on 127.0.0.1.")] = _PORT,
) -> None:
    """Run a pretend mail relay that prints each mail and passes nothing on."""
    from handbell.standins import SmtpStandIn

    stop = StopSignal()
    relay = SmtpStandIn(port=port)
    relay.on_mail = _print_mail
    try:
        with relay:
            typer.echo(f"The mailbox is open at {relay.host}:{port}. Mail will appear below.")
            stop.wait()
    except OSError as error:
        raise SetupError(f"cannot listen on {relay.host}:{port}: {error.strerror}") from None


def _print_mail(mail: "ReceivedMail") -> None:
    message = mail.parsed()
    lines = ["", "-" * 72, *(f"{name}: {message[name]}" for name in ("From", "To", "Subject"))]
    lines += [f"Attached: {file.get_filename()}" for file in message.iter_attachments()]
    if text := message.get_body(["plain"]):
        lines += ["", *text.get_content().splitlines()]
    # In one write, so that mails that arrive together are not mixed.
    typer.echo("\n".join(map(inert, lines)))
