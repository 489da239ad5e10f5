"""Commands that keep running."""

import logging
from contextlib import ExitStack

from handbell.cli.common import start
from handbell.cli.repeats import Commands
from handbell.cli.stopping import StopSignal
from notices.errors import SetupError

log = logging.getLogger(__name__)

commands = Commands()


@commands.command()
def run() -> None:
    """Run workers, metrics and HTTP in one process."""
    stop = StopSignal()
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
    stop = StopSignal()
    from handbell.http.server import serving

    with serving(start()):
        stop.wait()
