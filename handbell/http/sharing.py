"""Lets calls that arrive together share one piece of work, such as a query."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from threading import Thread
from typing import Generic, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_MOST_AT_ONCE = 100


class SharedWork(Generic[Item, Answer]):
    """One thread takes all that came while it was busy. It never waits for more to come.

    So the work for an item always begins after that item was given.
    """

    def __init__(self, name: str, answer_each: Callable[[list[Item]], Sequence[Answer]]) -> None:
        self._name = name
        self._answer_each = answer_each
        self._waiting: SimpleQueue[tuple[Item, asyncio.Future[Answer]] | None] = SimpleQueue()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Leave it once no call is waiting for an answer."""
        loop = asyncio.get_running_loop()
        Thread(target=self._run, args=(loop,), name=self._name, daemon=True).start()
        try:
            yield
        finally:
            self._waiting.put(None)

    async def answer(self, item: Item) -> Answer:
        future: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self._waiting.put((item, future))
        return await future

    def _run(self, loop: asyncio.AbstractEventLoop) -> None:
        while True:
            taken = [self._waiting.get()]
            while len(taken) < _MOST_AT_ONCE and not self._waiting.empty():
                taken.append(self._waiting.get())
            if wanted := {one[1]: one[0] for one in taken if one and not one[1].cancelled()}:
                self._answer_all(loop, wanted)
            if None in taken:
                return

    def _answer_all(
        self, loop: asyncio.AbstractEventLoop, wanted: dict[asyncio.Future[Answer], Item]
    ) -> None:
        answers: Sequence[Answer] | Exception
        try:
            answers = self._answer_each(list(wanted.values()))
        except Exception as error:
            answers = error
        with suppress(RuntimeError):  # The server gave up waiting, and closed the loop.
            loop.call_soon_threadsafe(_hand_out, list(wanted), answers)


def _hand_out(futures: list[asyncio.Future[Answer]], answers: Sequence[Answer] | Exception) -> None:
    for place, future in enumerate(futures):
        if future.cancelled():
            continue
        if isinstance(answers, Exception):
            future.set_exception(answers)
        else:
            future.set_result(answers[place])
