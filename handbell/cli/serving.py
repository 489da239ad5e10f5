"""Commands that keep running."""

import signal
from threading import Event

import typer

from handbell.cli.common import start

commands = typer.Typer()


@commands.command()
def run() -> None:
    """Run the workers, the clock and the metrics in one process."""
    from actors.worker import running

    stop = stop_signal()
    with running(start()):
        stop.wait()


def stop_signal() -> Event:
    """Set by SIGTERM or Ctrl-C. A second signal ends the process at once."""
    stop = Event()

    def on_signal(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop.set()

    signal.signal(signal.SIGTERM, on_signal)
    signal.signal(signal.SIGINT, on_signal)
    return stop
