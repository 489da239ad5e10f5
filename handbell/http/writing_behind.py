"""Writes on a thread of its own, so that no call waits for the write."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

_EVERY_SECONDS = 1


@contextmanager
def writing_behind(
    name: str, write: Callable[[], None], last_write_seconds: float
) -> Iterator[None]:
    """Calls `write` each second. Leaving the block calls it once more, and waits only so long."""
    stop = Event()

    def write_until_stopped() -> None:
        while not stop.wait(_EVERY_SECONDS):
            write()
        write()

    thread = Thread(target=write_until_stopped, name=name, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(last_write_seconds)
