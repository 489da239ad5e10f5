"""Lets a command run until it is told to stop."""

import signal
import time

_CHECK_SECONDS = 0.1


class StopSignal:
    """SIGTERM or Ctrl-C, from when this is made. A second signal ends the process at once."""

    def __init__(self) -> None:
        self._has_come = False
        signal.signal(signal.SIGTERM, self._on_signal)
        signal.signal(signal.SIGINT, self._on_signal)

    def wait(self) -> None:
        # A wait with no end would miss a signal that came just before it, or to another thread.
        while not self._has_come:
            time.sleep(_CHECK_SECONDS)

    def _on_signal(self, number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        self._has_come = True
