"""The time and memory that rendering one request may take, over all of its templates."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic, thread_time
from typing import Any

from notices.documents import WrittenNumber
from notices.errors import Code, OverBudget, Refusal
from notices.words import MAX_PARTS_BYTES

MAX_SECONDS = 0.75
# A size is a count of characters. Whatever a request can hold fits in one value.
MAX_VALUE_SIZE = 5_000_000
MAX_HELD_SIZE = 4 * MAX_VALUE_SIZE
ITEM_SIZE = 8
# Several times what a short message can carry. The rest would be cut off anyway.
MAX_PRINTED = 40_000
# For words that are never shortened. The marks around each printed value count too.
MAX_PRINTED_WHOLE = 4 * MAX_PARTS_BYTES

_TOO_SLOW = f"data: rendering it is past the limit of {MAX_SECONDS} seconds of work"
_TOO_BIG = "data: rendering it is past the limit on the size of what a template may work on"
_GLANCE_SECONDS = 0.01
_TEXTS = (str, bytes)
_COLLECTIONS = (list, tuple)


class Budget:
    """Time is the thread's own processor time, so a busy machine refuses no more than an idle one.

    A step cannot be interrupted, so one that could be large asks first, with `allow`.
    """

    def __init__(self) -> None:
        self.room_to_print = MAX_PRINTED
        self._held = 0
        self._next_glance = monotonic() + _GLANCE_SECONDS
        self._deadline: float | None = None

    def begin_template(self, room_to_print: int) -> None:
        self.room_to_print = room_to_print
        self.release()

    def check_time(self) -> None:
        # The thread's clock takes a system call. Most requests are done before the first.
        if monotonic() < self._next_glance:
            return
        if self._deadline is None:
            self._deadline = thread_time() + MAX_SECONDS
        elif thread_time() > self._deadline:
            raise OverBudget(_TOO_SLOW, field="data")
        self._next_glance = monotonic() + _GLANCE_SECONDS

    @contextmanager
    def not_counting(self) -> Iterator[None]:
        """For what a process loads once, so that a new one refuses no more than an old one."""
        start = thread_time()
        yield
        if self._deadline is not None:
            self._deadline += thread_time() - start

    def allow(self, size: float) -> None:
        if not size <= MAX_VALUE_SIZE:  # Written so, it refuses NaN too.
            raise Refusal(_TOO_BIG, field="data", code=Code.TOO_LARGE)

    def hold(self, size: int) -> None:
        """Counts a value that the template made."""
        self._held += size
        if size > MAX_VALUE_SIZE or self._held > MAX_HELD_SIZE:
            raise Refusal(_TOO_BIG, field="data", code=Code.TOO_LARGE)
        if monotonic() >= self._next_glance:
            self.check_time()

    def release(self) -> None:
        """What was made so far can no longer pile up."""
        self._held = 0
        if monotonic() >= self._next_glance:
            self.check_time()


# Jinja gives its filters and hooks no argument that could carry it.
current_budget: ContextVar[Budget] = ContextVar("current_budget")


def size_of(value: Any) -> int:
    """About its length in print, so a list that holds one text twice counts it twice.

    Counting stops once it is past the limit.
    """
    if isinstance(value, str):
        return len(value)
    if isinstance(value, int):
        return size_of_number(value.bit_length())
    size, waiting = 0, [value]
    while waiting and size <= MAX_VALUE_SIZE:
        value = waiting.pop()
        if isinstance(value, _TEXTS):
            size += len(value)
        elif isinstance(value, int):
            size += size_of_number(value.bit_length())
        elif isinstance(value, float):
            size += len(value.written) if isinstance(value, WrittenNumber) else ITEM_SIZE
        elif isinstance(value, dict):
            size += ITEM_SIZE * len(value)
            waiting += value.keys()
            waiting += value.values()
        elif isinstance(value, range):
            size += len(value) * (ITEM_SIZE + size_of(abs(value.start) + abs(value.stop)))
        elif isinstance(value, _COLLECTIONS):
            size += ITEM_SIZE * len(value)
            waiting += value
    return size


def size_of_number(bits: int) -> int:
    """Dividing or printing a number takes the square of its length."""
    return 1 + (bits // 32) ** 2
