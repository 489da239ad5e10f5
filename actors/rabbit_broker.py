"""Dramatiq's RabbitMQ broker, with confirms, our topology and a guard against odd messages."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from dramatiq import Message
from dramatiq.broker import Consumer
from dramatiq.brokers.rabbitmq import RabbitmqBroker, _RabbitmqConsumer
from dramatiq.errors import ConnectionClosed

from actors import messages, topology

log = logging.getLogger(__name__)


class RabbitBroker(RabbitmqBroker):
    def __init__(self, url: str) -> None:
        super().__init__(confirm_delivery=True, middleware=[])
        self.parameters = topology.parameters(url)
        self.is_up = True  # As of the last call. Dispatch makes one every second.

    def enqueue(self, message: Message[Any], *, delay: int | None = None) -> Message[Any]:
        """Returns once the broker has confirmed it."""
        with self._outages_named(message.queue_name):
            return super().enqueue(message)

    def depth(self, queue: str) -> int:
        with self._outages_named(queue):
            self.declare_queue(queue, ensure=True)
            return topology.depth(self.channel, queue)

    def consume(self, queue_name: str, prefetch: int = 1, timeout: int = 5000) -> Consumer:
        try:
            # The broker may have come back empty.
            topology.declare(self.channel, queue_name)
            del self.connection
            # One message at a time: a worker hoards nothing that an idle one could send.
            return _GuardedConsumer(self, queue_name, 1, timeout)
        except topology.BROKER_ERRORS as error:
            del self.connection
            raise ConnectionClosed(topology.unavailable(error)) from None

    def declare_queue(self, queue_name: str, *, ensure: bool = False) -> None:
        # Due times live in the database, so there is no delay queue beside it.
        if queue_name not in self.queues:
            self.queues.add(queue_name)
            self.queues_pending.add(queue_name)
            self.emit_after("declare_queue", queue_name)
        if ensure and queue_name in self.queues_pending:
            topology.declare(self.channel, queue_name)
            self.queues_pending.discard(queue_name)

    @contextmanager
    def _outages_named(self, queue: str) -> Iterator[None]:
        try:
            yield
            self.is_up = True
        except (ConnectionClosed, *topology.BROKER_ERRORS) as error:
            self.is_up = False
            del self.connection
            self.queues_pending.add(queue)
            raise topology.unavailable(error) from None


class _GuardedConsumer(_RabbitmqConsumer):
    def __init__(self, broker: RabbitBroker, queue: str, prefetch: int, timeout: int) -> None:
        super().__init__(broker, queue, prefetch, timeout)
        self.iterator: Any = self._understood(self.iterator)

    def ack(self, message: Any) -> None:
        if self._delivered(message):
            super().ack(message)

    def nack(self, message: Any) -> None:
        if self._delivered(message):
            super().nack(message)

    def __next__(self) -> Any:
        message = super().__next__()
        if message:
            message.consumer = self
        return message

    def _delivered(self, message: Any) -> bool:
        # After a reconnection its tag would name some other message.
        return message.consumer is self and self.connection.is_open

    def _understood(self, deliveries: Iterator[Any]) -> Iterator[Any]:
        for method, properties, body in deliveries:
            if method is None or messages.understood(self.queue_name, body):
                yield method, properties, body
                continue
            log.warning("dead-lettered a malformed message", extra={"queue": self.queue_name})
            self.channel.basic_nack(method.delivery_tag, requeue=False)
            yield None, None, None
