"""Commands that keep running."""

import logging
import signal
from contextlib import ExitStack
from threading import Event

from handbell.cli.common import start
from handbell.cli.repeats import Commands
from notices.errors import SetupError

log = logging.getLogger(__name__)

commands = Commands()


@commands.command()
def run() -> None:
    """Run workers, metrics and HTTP in one process."""
    stop = stop_signal()
    from actors.worker import running
    from handbell.http.server import serving

    service = start()
    # HTTP stops last, to take the callbacks for the calls that are still in flight.
    with ExitStack() as http, running(service) as pipeline:
        try:
            http.enter_context(serving(service, lambda: pipeline.broker.is_up))
        except SetupError as error:
            log.error("delivering without HTTP", extra={"error": str(error)})
        stop.wait()


@commands.command()
def serve() -> None:
    """Serve HTTP alone. Workers run elsewhere."""
    stop = stop_signal()
    from handbell.http.server import serving

    with serving(start()):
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
