"""RabbitMQ's queues and exchange, and an operator's view of the dead letters."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any
from urllib.parse import parse_qs, urlsplit

import pika
from pika.adapters.utils.connection_workflow import AMQPConnectorException
from pika.exceptions import AMQPError

from actors import messages
from notices.errors import SetupError, Unavailable
from storage.dead_letters import Chooser, DeadLetter

DEAD_LETTER_EXCHANGE = "handbell.dead-letters"

# RabbitMQ 4 drops or dead-letters a message after 20 returns by default. Restarts are no reason.
_QUORUM = {"x-queue-type": "quorum", "x-delivery-limit": 2**31 - 1}
# Without the first, publishing hangs for as long as the broker is short of memory or disk.
_TIMEOUTS = {"blocked_connection_timeout": 1, "socket_timeout": 5, "stack_timeout": 10}
BROKER_ERRORS = (AMQPError, AMQPConnectorException, OSError)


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


def parameters(url: str) -> Any:
    try:
        found = pika.URLParameters(url)
    except Exception:  # Its text may quote the password.
        raise SetupError(
            "HANDBELL_BROKER_URL must look like amqp://USER:PASSWORD@HOST/VHOST, "
            "with odd characters percent-encoded"
        ) from None
    for name in _TIMEOUTS.keys() - parse_qs(urlsplit(url).query).keys():
        setattr(found, name, _TIMEOUTS[name])
    return found


def unavailable(error: BaseException) -> Unavailable:
    signs = {
        "ACCESS_REFUSED": "it refused the login",
        "NOT_ALLOWED": "its virtual host is missing or closed to this user",
        "PRECONDITION_FAILED": "a queue exists with other arguments, so use a new virtual host",
    }
    cause = next((signs[sign] for sign in signs if sign in repr(error)), "it did not answer")
    return Unavailable(f"the broker is unavailable: {cause}; check HANDBELL_BROKER_URL")


@contextmanager
def declared(url: str) -> Iterator[Any]:
    """A channel for a short errand, with every queue in place."""
    settings = parameters(url)
    try:
        connection = pika.BlockingConnection(settings)
        try:
            channel = connection.channel()
            for queue in messages.ALL_QUEUES:
                declare(channel, queue)
            yield channel
        finally:
            with suppress(*BROKER_ERRORS):
                connection.close()
    except BROKER_ERRORS as error:
        raise unavailable(error) from None


class RabbitDeadLetters:
    def __init__(self, url: str) -> None:
        self._url = url

    def counts(self) -> dict[str, int]:
        with declared(self._url) as channel:
            return {
                queue: depth(channel, dead_letter_queue(queue)) for queue in messages.ALL_QUEUES
            }

    def sift(self, choose: Chooser) -> int:
        removed = 0
        # Closing the channel puts back every letter that was not acknowledged.
        with declared(self._url) as channel:
            letters = _letters(channel)
            while batch := dict(islice(letters, 500)):
                chosen = set(choose(batch.values()))
                for tag in [tag for tag, letter in batch.items() if letter in chosen]:
                    channel.basic_ack(tag)
                    removed += 1
        return removed


def depth(channel: Any, queue: str) -> int:
    """Messages that no consumer holds."""
    return int(channel.queue_declare(queue, passive=True).method.message_count)


def _letters(channel: Any) -> Iterator[tuple[int, DeadLetter]]:
    for queue in messages.ALL_QUEUES:
        while (got := channel.basic_get(dead_letter_queue(queue)))[0]:
            yield got[0].delivery_tag, DeadLetter(queue, messages.delivery_in(queue, got[2]))
