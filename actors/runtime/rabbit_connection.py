"""A connection to RabbitMQ on which every call has a deadline, and the names of its failures."""

import re
import ssl
import time
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs, urlsplit

import pika
from pika.adapters.utils.connection_workflow import AMQPConnectorException
from pika.exceptions import (
    AMQPConnectionError,
    AMQPError,
    ConnectionBlockedTimeout,
    ConnectionWrongStateError,
    NackError,
)

from notices.errors import SetupError, Unavailable

BROKER_ERRORS = (AMQPError, AMQPConnectorException, OSError)

_TIMEOUTS = {
    # The deadline for connecting, and for each call. Dispatch publishes inside a transaction,
    # which PostgreSQL ends after 10 idle seconds.
    "stack_timeout": 7,
    "socket_timeout": 5,
    # After three of these at most, the broker takes back the message that a silent consumer holds.
    "heartbeat": 8,
    "blocked_connection_timeout": 0.5,
}
# Counted from when the deadline is seen to pass, so a process that was frozen reads its answer.
_LAST_CHANCE_SECONDS = 0.5
_CAUSES = {
    "ACCESS_REFUSED": "it refused the login",
    "NOT_ALLOWED": "its virtual host is missing or closed to this user",
    "PRECONDITION_FAILED": "a queue exists with other arguments, so use a new virtual host",
    "ConnectionRefusedError": "the connection was refused",
    "gaierror": "its host name does not resolve",
}


class Silence(AMQPConnectionError):
    """A call met its deadline."""


class RabbitConnection(pika.BlockingConnection):
    def __init__(self, settings: Any) -> None:
        self.patience: float = settings.stack_timeout
        self.opened_at = time.monotonic()
        self.went_silent = False
        self._deadline: Any = None
        super().__init__(settings)

    def close(self, reply_code: int = 200, reply_text: str = "Normal shutdown") -> None:
        with suppress(*BROKER_ERRORS):
            super().close(reply_code, reply_text)

    def drop(self) -> None:
        """Closes it without waiting for the broker to agree."""
        if self.is_open:
            self._give_up()
            with suppress(*BROKER_ERRORS):
                self._flush_output(lambda: False)

    def _flush_output(self, *waiters: Any) -> None:
        # Every wait of pika's, on the connection or on a channel, is this one.
        if self.is_closed:
            raise ConnectionWrongStateError
        loop = self._impl.ioloop
        self._deadline = loop.call_later(self.patience, self._give_a_last_chance)
        try:
            super()._flush_output(*waiters)
        finally:
            if not self.is_closed:
                loop.remove_timeout(self._deadline)

    def _give_a_last_chance(self) -> None:
        self._deadline = self._impl.ioloop.call_later(_LAST_CHANCE_SECONDS, self._give_up)

    def _give_up(self) -> None:
        if not self.is_closed:
            self.went_silent = True
            self._impl._terminate_stream(Silence())


def parameters(url: str) -> Any:
    if re.search(r";\s*amqps?://", url):
        raise SetupError(
            "HANDBELL_BROKER_URL lists several URLs, and Handbell takes one; "
            "give the cluster one host name, or put a load balancer before it"
        )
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
    if isinstance(error, ConnectionBlockedTimeout):
        return Unavailable(
            "the broker is unavailable: it blocks publishers, because of a memory or disk alarm"
        )
    return Unavailable(f"the broker is unavailable: {_cause(error)}; check HANDBELL_BROKER_URL")


def _cause(error: BaseException) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its TLS certificate is not trusted ({error.verify_message.rstrip('.')})"
    if isinstance(error, ssl.SSLError):
        return "the TLS handshake failed"
    if isinstance(error, NackError):
        return "it refused a message"
    return next((_CAUSES[sign] for sign in _CAUSES if sign in repr(error)), "it did not answer")
