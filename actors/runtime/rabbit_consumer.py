"""Takes one queue's messages from RabbitMQ, notices silence, and lets no odd message through."""

import logging
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from dramatiq import Consumer, Message, MessageProxy
from dramatiq.errors import ConnectionClosed
from pika.exceptions import ConsumerCancelled

from actors.runtime import messages, topology
from actors.runtime.rabbit_connection import BROKER_ERRORS, RabbitConnection

if TYPE_CHECKING:
    from actors.runtime.rabbit_broker import RabbitBroker

log = logging.getLogger(__name__)


class _Delivered(MessageProxy):
    def __init__(self, body: bytes, consumer: "RabbitConsumer", tag: int) -> None:
        super().__init__(Message.decode(body))
        self.consumer, self.tag = consumer, tag


class RabbitConsumer(Consumer):
    def __init__(
        self, broker: "RabbitBroker", connection: RabbitConnection, queue: str, wait_seconds: float
    ) -> None:
        self._broker, self._connection, self._queue = broker, connection, queue
        self._channel = connection.channel()
        topology.declare(self._channel, queue)  # The broker may have come back empty.
        # One message at a time: a worker hoards nothing that an idle one could send.
        self._channel.basic_qos(prefetch_count=1)
        wait_seconds = min(wait_seconds, connection.patience / 2)
        self._deliveries = self._channel.consume(queue, inactivity_timeout=wait_seconds)
        self._heard_at = time.monotonic()

    def __next__(self) -> MessageProxy | None:
        self._broker.progress.report(f"consume {self._queue}")
        try:
            return self._take()
        except BROKER_ERRORS as error:
            raise ConnectionClosed(self._broker.drop(self._connection, error)) from None

    def ack(self, message: Any) -> None:
        self._answer(message, self._channel.basic_ack)

    def nack(self, message: Any) -> None:
        self._answer(message, partial(self._channel.basic_nack, requeue=False))

    def requeue(self, messages: Iterable[MessageProxy]) -> None:
        """The broker takes back what a closed connection held."""

    def close(self) -> None:
        if not self._broker.is_suspect(self._connection):
            with suppress(*BROKER_ERRORS):
                self._send_the_last_answers()
        self._broker.hang_up(self._connection)

    def _take(self) -> MessageProxy | None:
        delivery: Any = next(self._deliveries, None)
        if delivery is None:
            raise ConsumerCancelled  # Its queue was deleted.
        method, _, body = delivery
        if method is None:
            if time.monotonic() > self._heard_at + self._connection.patience:
                # Only a call can tell an empty queue from a dead line.
                topology.depth(self._channel, self._queue)
                self._heard_at = time.monotonic()
            return None
        self._heard_at = time.monotonic()
        if messages.understood(self._queue, body):
            return _Delivered(body, self, method.delivery_tag)
        log.warning("dead-lettered a malformed message", extra={"queue": self._queue})
        self._channel.basic_nack(method.delivery_tag, requeue=False)
        return None

    def _answer(self, message: _Delivered, answer: Callable[[int], None]) -> None:
        """Leaves it for the consumer's own thread. If that is cut off, the message comes again."""
        # After a reconnection its tag would name some other message.
        if message.consumer is self:
            with suppress(*BROKER_ERRORS):
                self._connection.add_callback_threadsafe(partial(answer, message.tag))

    def _send_the_last_answers(self) -> None:
        reached: list[bool] = []
        self._connection.add_callback_threadsafe(partial(reached.append, True))
        while not reached:
            self._connection.process_data_events(0)
