"""Watches what the transport writes during one send, whichever adapter is using it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from notices.outcome import Kind, Outcome


@dataclass(slots=True)
class _Watch:
    clock_gap: float
    has_written: bool = False


_watch: ContextVar[_Watch | None] = ContextVar("watch", default=None)


def clock_gap() -> float:
    """Grows by the time that the machine is suspended, which the monotonic clock does not count."""
    return time.time() - time.monotonic()


@contextmanager
def watching(clock_gap_at_claim: float) -> Iterator[None]:
    token = _watch.set(_Watch(clock_gap_at_claim))
    try:
        yield
    finally:
        _watch.reset(token)


def seconds_suspended() -> float:
    """Since the claim. They count against the call's deadline, as they do against its lease."""
    watch = _watch.get()
    return max(clock_gap() - watch.clock_gap, 0) if watch else 0


def note_a_write() -> None:
    if watch := _watch.get():
        watch.has_written = True


def have_begun() -> bool:
    watch = _watch.get()
    return watch is not None and watch.has_written


def after_an_exception() -> Outcome:
    """The outcome of a call whose adapter raised."""
    return Outcome(Kind.UNKNOWN if have_begun() else Kind.RETRY, "adapter_error")
