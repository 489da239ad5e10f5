"""Dramatiq's in-process broker, for the embedded default. The database holds all that matters."""

import logging
from queue import Queue
from typing import Any

from dramatiq.broker import Consumer
from dramatiq.brokers.stub import StubBroker, _StubConsumer

from actors.runtime import messages
from actors.runtime.progress import Progress
from notices.errors import Unavailable
from storage.queue.dead_letters import DeadLetter, StoredDeadLetters

log = logging.getLogger(__name__)


class LocalBroker(StubBroker):
    is_up = True

    def __init__(self) -> None:
        super().__init__(middleware=[], fail_fast_default=False)
        self.progress = Progress()

    def depth(self, queue: str) -> int:
        return int(self.queues[queue].qsize())

    def consume(self, queue_name: str, prefetch: int = 1, timeout: int = 100) -> Consumer:
        return _Consumer(self.queues[queue_name], [], 1, timeout)

    def declare_queue(self, queue_name: str) -> None:
        # Due times live in the database, so there is no delay queue beside it.
        if queue_name not in self.queues:
            self.queues[queue_name] = Queue()
            self.emit_after("declare_queue", queue_name)


class _Consumer(_StubConsumer):
    def nack(self, message: Any) -> None:
        queue = message.queue_name
        try:
            StoredDeadLetters().add(
                DeadLetter(queue, messages.delivery_in(queue, message.encode()))
            )
        except Unavailable:
            log.exception("a dead letter was not stored")
        self.ack(message)
