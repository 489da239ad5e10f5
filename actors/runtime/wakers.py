"""Ends a dispatcher's sleep, within one process."""

from collections.abc import Iterable
from threading import Event

from notices.channel import QUEUES


class Wakers:
    def __init__(self) -> None:
        self.by_queue = {queue: Event() for queue in QUEUES}

    def wake(self, queues: Iterable[str] = QUEUES) -> None:
        for queue in queues:
            self.by_queue[queue].set()
