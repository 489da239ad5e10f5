"""Dramatiq's RabbitMQ broker, with confirms, deadlines and our topology."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf
from typing import Any, TypeVar

import pika
from dramatiq import Consumer, Message
from dramatiq.brokers.rabbitmq import RabbitmqBroker
from dramatiq.errors import ConnectionClosed
from pika.exceptions import AMQPHeartbeatTimeout, ConnectionBlockedTimeout, NackError

from actors.runtime import topology
from actors.runtime.progress import Progress
from actors.runtime.rabbit_connection import (
    BROKER_ERRORS,
    RabbitConnection,
    Silence,
    parameters,
    unavailable,
)
from actors.runtime.rabbit_consumer import RabbitConsumer
from notices.errors import Unavailable

log = logging.getLogger(__name__)

T = TypeVar("T")

_PERSISTENT = pika.BasicProperties(delivery_mode=2)
_ALARM_CHECK_SECONDS = 2
_SILENCES = (Silence, AMQPHeartbeatTimeout)
# Trying again at once would wait as long, and could leave another copy.
_NOT_WORTH_A_SECOND_TRY = (*_SILENCES, ConnectionBlockedTimeout, NackError)


@dataclass
class _Publisher:
    """One thread's."""

    connection: RabbitConnection
    channel: Any = None
    declared: set[str] = field(default_factory=set)
    confirmed_at: float = -inf


class RabbitBroker(RabbitmqBroker):
    def __init__(self, url: str) -> None:
        super().__init__(confirm_delivery=True, middleware=[])
        self.parameters = parameters(url)
        self.is_up = True  # As of the last call. Dispatch makes one every second.
        self.connections: set[Any] = set()  # The publishers'.
        self.progress = Progress()  # Its consumers' threads report here.
        self._silent_at = -inf

    def enqueue(self, message: Message[Any], *, delay: int | None = None) -> Message[Any]:
        """Returns once the broker has confirmed it."""

        def publish(publisher: _Publisher) -> None:
            queue, body = message.queue_name, message.encode()
            publisher.channel.basic_publish("", queue, body, _PERSISTENT, mandatory=True)
            publisher.confirmed_at = time.monotonic()

        self._call(message.queue_name, publish)
        return message

    def depth(self, queue: str) -> int:
        return self._call(queue, lambda publisher: topology.depth(publisher.channel, queue))

    def consume(self, queue_name: str, prefetch: int = 1, timeout: int = 5000) -> Consumer:
        self.progress.report(f"consume {queue_name}")
        connection = None
        try:
            connection = RabbitConnection(self.parameters)
            return RabbitConsumer(self, connection, queue_name, timeout / 1000)
        except BROKER_ERRORS as error:
            raise ConnectionClosed(self.drop(connection, error)) from None

    def declare_queue(self, queue_name: str, *, ensure: bool = False) -> None:
        # Due times live in the database, so there is no delay queue beside it.
        if queue_name not in self.queues:
            self.queues.add(queue_name)
            self.emit_after("declare_queue", queue_name)

    def close(self) -> None:
        while self.connections:
            self.hang_up(self.connections.pop())

    def is_suspect(self, connection: RabbitConnection) -> bool:
        """Whether another has gone silent since it was opened."""
        return connection.opened_at < self._silent_at

    def hang_up(self, connection: RabbitConnection) -> None:
        self.connections.discard(connection)
        if self.is_suspect(connection):
            connection.drop()
            return
        connection.close()
        if connection.went_silent:
            self._silent_at = time.monotonic()

    def drop(self, connection: RabbitConnection | None, error: BaseException) -> Unavailable:
        """Gives up a connection that has failed. Returns the error to raise."""
        outage = unavailable(error)
        if connection:
            if isinstance(error, _SILENCES) and not self.is_suspect(connection):
                self._silent_at = time.monotonic()
                log.warning("dropped the connections to the broker", extra={"cause": str(outage)})
            self.hang_up(connection)
        return outage

    def _call(self, queue: str, call: Callable[[_Publisher], T]) -> T:
        publisher: _Publisher | None = getattr(self.state, "publisher", None)
        if publisher and self.is_suspect(publisher.connection):
            self.hang_up(publisher.connection)
            publisher = None
        is_reused = publisher is not None
        try:
            if publisher is None:
                publisher = self.state.publisher = _Publisher(RabbitConnection(self.parameters))
                self.connections.add(publisher.connection)
            _make_ready(publisher, queue)
            result = call(publisher)
        except BROKER_ERRORS as error:
            self.state.publisher = None
            outage = self.drop(publisher.connection if publisher else None, error)
            if is_reused and not isinstance(error, _NOT_WORTH_A_SECOND_TRY):
                return self._call(queue, call)  # The broker closes a connection that lies idle.
            self.is_up = False
            raise outage from None
        self.is_up = True
        return result


def _make_ready(publisher: _Publisher, queue: str) -> None:
    if publisher.channel is None:
        publisher.channel = publisher.connection.channel()
        publisher.channel.confirm_delivery()
    if queue not in publisher.declared:
        topology.declare(publisher.channel, queue)
        publisher.declared.add(queue)
    # A real message that met an alarm would arrive when it ended, once for every try. This also
    # shows an alarm to a worker that has nothing to publish.
    if time.monotonic() > publisher.confirmed_at + _ALARM_CHECK_SECONDS:
        topology.publish_to_nowhere(publisher.channel)
        publisher.confirmed_at = time.monotonic()
