"""Which of a process's loops have stopped getting anywhere."""

import time
from threading import get_ident

STALL_SECONDS = 60


class Progress:
    """Each thread reports for itself. One that hangs, dies or only ever fails stops reporting."""

    def __init__(self) -> None:
        self.patience: float = STALL_SECONDS
        self._expected: dict[int, tuple[str, float]] = {}

    def report(self, loop: str, next_within: float = 0) -> None:
        """`next_within` is the length of the wait or of the call that the thread now begins."""
        self._expected[get_ident()] = (loop, time.monotonic() + next_within)

    def rest(self) -> None:
        """The thread now waits for work, or for others that report for themselves."""
        self._expected.pop(get_ident(), None)

    def stalled(self) -> list[str]:
        limit = time.monotonic() - self.patience
        return sorted({loop for loop, due in self._expected.copy().values() if due < limit})
