"""The threads that call one webhook's endpoint. They never touch the database."""

import json
import logging
from queue import SimpleQueue
from threading import Thread
from typing import NamedTuple

from channels.webhook import Endpoint, Failure
from reconcile.event_json import as_json
from storage.feed.reading import FeedEvent
from storage.webhooks.retries import Retry

log = logging.getLogger(__name__)

AT_ONCE = 16

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


class Call(NamedTuple):
    event: FeedEvent
    retry: Retry | None = None
    is_ahead: bool = False  # It goes before its turn, to learn whether the endpoint is up.


Answers = SimpleQueue[tuple[Call, Failure | None]]


class Callers:
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._endpoint, self._timeout = endpoint, timeout
        self._waiting: SimpleQueue[tuple[Call, Answers] | None] = SimpleQueue()
        self._threads = 0

    def begin(self, call: Call, answers: Answers) -> None:
        if self._threads < AT_ONCE:
            Thread(target=self._serve, name="webhook call", daemon=True).start()
            self._threads += 1
        self._waiting.put((call, answers))

    def close(self) -> None:
        for _ in range(self._threads):
            self._waiting.put(None)

    def _serve(self) -> None:
        while job := self._waiting.get():
            call, answers = job
            answers.put((call, self._post(call.event)))

    def _post(self, event: FeedEvent) -> Failure | None:
        try:
            return self._endpoint.post(event.id, _encode(as_json(event)).encode(), self._timeout)
        except Exception:
            log.exception("could not post an event", extra={"stage": "webhook", "event": event.id})
            return Failure("internal_error")
