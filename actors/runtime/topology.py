"""RabbitMQ's queues and exchange."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from actors.runtime import messages
from actors.runtime.rabbit_connection import (
    BROKER_ERRORS,
    RabbitConnection,
    parameters,
    unavailable,
)

DEAD_LETTER_EXCHANGE = "handbell.dead-letters"

# RabbitMQ 4 drops or dead-letters a message after 20 returns by default. Restarts are no reason.
_QUORUM = {"x-queue-type": "quorum", "x-delivery-limit": 2**31 - 1}


def dead_letter_queue(queue: str) -> str:
    return f"{queue}.XQ"


def declare(channel: Any, queue: str) -> None:
    """A queue's arguments cannot change once it exists."""
    dead = dead_letter_queue(queue)
    channel.exchange_declare(DEAD_LETTER_EXCHANGE, "direct", durable=True)
    channel.queue_declare(dead, durable=True, arguments=_QUORUM)
    channel.queue_bind(dead, DEAD_LETTER_EXCHANGE, routing_key=queue)
    arguments = {
        **_QUORUM,
        "x-dead-letter-exchange": DEAD_LETTER_EXCHANGE,
        "x-dead-letter-routing-key": queue,
        "x-dead-letter-strategy": "at-least-once",
        "x-overflow": "reject-publish",  # Which that strategy needs.
    }
    channel.queue_declare(queue, durable=True, arguments=arguments)


@contextmanager
def declared(url: str) -> Iterator[Any]:
    """A channel for a short errand, with every queue in place."""
    with _errand(url) as connection:
        channel = connection.channel()
        for queue in messages.ALL_QUEUES:
            declare(channel, queue)
        yield channel


def require_publishable(url: str) -> None:
    """Raises Unavailable, with the cause, unless the broker would take a message now."""
    with _errand(url) as connection:
        channel = connection.channel()
        channel.confirm_delivery()
        publish_to_nowhere(channel)


def publish_to_nowhere(channel: Any) -> None:
    """The broker tells only a publisher of its alarm. No queue is left with a copy of this."""
    # A message with no body would be whole before the broker stopped reading.
    channel.basic_publish("", "handbell.nowhere", b"?")


@contextmanager
def _errand(url: str) -> Iterator[RabbitConnection]:
    settings = parameters(url)
    try:
        with closing(RabbitConnection(settings)) as connection:
            yield connection
    except BROKER_ERRORS as error:
        raise unavailable(error) from None


def depth(channel: Any, queue: str) -> int:
    """Messages that no consumer holds."""
    return int(channel.queue_declare(queue, passive=True).method.message_count)
