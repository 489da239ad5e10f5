"""One queue's provider calls in one process: so many at once, and never more."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Condition, Lock

log = logging.getLogger(__name__)

# Calls that began together end together. Waiting this long for the rest saves a claim for each.
_LINGER_SECONDS = 0.004
_LINGER_SECONDS_A_CALL = 0.001  # Many take longer, since they share the processor.
_SLOW_CALL_SECONDS = 0.05


class Slots:
    def __init__(self, queue: str, size: int) -> None:
        self._size = self._free = size
        self._wanted = 1
        self._closed = False
        self.are_calls_slow = True  # Going by the last one.
        self.has_wave_in_hand = False  # This process has taken one that has yet to start.
        self._taking = Lock()
        self._changed = Condition()
        self._threads = ThreadPoolExecutor(size, f"send-{queue}")

    def take(self, wanted: int) -> int:
        """Waits for one slot, and takes up to `wanted`. Returns 0 once closed."""
        with self._taking, self._changed:
            self._wait_for(1, None)
            # Slow calls end far apart, so to wait longer for them would only leave slots idle.
            linger = _LINGER_SECONDS if self.are_calls_slow else self._seconds_for_the_rest()
            self._wait_for(wanted, linger)
            taken = 0 if self._closed else min(self._free, wanted)
            self._free -= taken
            return taken

    def free_within(self, seconds: float) -> int:
        """How many are free, once one is. It takes none."""
        with self._taking, self._changed:
            self._wait_for(1, seconds)
            self._wait_for(self._size, self._seconds_for_the_rest())
            return 0 if self._closed else self._free

    def release(self, count: int) -> None:
        with self._changed:
            self._free += count
            if self._free >= self._wanted or self._closed:
                self._changed.notify_all()

    def run(self, call: Callable[[], None]) -> None:
        """Runs it on a slot that was taken, and releases the slot after."""

        def run_and_release() -> None:
            began_at = time.monotonic()
            try:
                call()
            except Exception:
                log.exception("a send was left to the sweep", extra={"stage": "send"})
            finally:
                self.are_calls_slow = time.monotonic() - began_at > _SLOW_CALL_SECONDS
                self.release(1)

        self._threads.submit(run_and_release)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def drain(self) -> None:
        """Also waits for a slot that is taken and not yet running: its claim may have been won."""
        with self._changed:
            self._changed.wait_for(lambda: self._free == self._size)
        self._threads.shutdown()

    def _seconds_for_the_rest(self) -> float:
        busy = self._size - self._free
        return max(_LINGER_SECONDS, busy * _LINGER_SECONDS_A_CALL)

    def _wait_for(self, count: int, timeout: float | None) -> None:
        self._wanted = count
        self._changed.wait_for(lambda: self._free >= count or self._closed, timeout)
