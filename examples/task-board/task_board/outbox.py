"""Requests wait in our own database until Handbell has them.

A request is added in the transaction of the change that it tells of, so both are stored or neither
is. If we crash after sending one and before deleting it, we send it again, and Handbell knows it
by its key.
"""

import json
import logging
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from handbell_client import Handbell, HandbellError
from task_board.database import transaction

log = logging.getLogger(__name__)

# These blame the request itself, so sending it again would not help.
REFUSALS = (409, 413, 422)


def add(db: sqlite3.Connection, key: str, **request: Any) -> None:
    db.execute("INSERT INTO outbox (key, request) VALUES (?, ?)", (key, json.dumps(request)))


def send_waiting(handbell: Handbell) -> None:
    with transaction() as db:
        waiting = db.execute(
            "SELECT key, request FROM outbox WHERE refusal IS NULL ORDER BY rowid LIMIT 100"
        ).fetchall()
    for key, request in waiting:
        try:
            handbell.send(key=key, **json.loads(request))
        except HandbellError as error:
            if error.status not in REFUSALS:
                raise
            log.error("Handbell refused the request %s: %s", key, error.code)
            with transaction() as db:
                db.execute("UPDATE outbox SET refusal = ? WHERE key = ?", (str(error), key))
        else:
            with transaction() as db:
                db.execute("DELETE FROM outbox WHERE key = ?", (key,))


@contextmanager
def sending(handbell: Handbell) -> Iterator[None]:
    """Sends from a thread of its own while the block runs."""
    stopping = threading.Event()

    def keep_sending() -> None:
        while not stopping.wait(0.5):
            try:
                send_waiting(handbell)
            except (HandbellError, sqlite3.OperationalError) as error:
                log.warning("The outbox will try again: %s", error)

    sender = threading.Thread(target=keep_sending)
    sender.start()
    try:
        yield
    finally:
        stopping.set()
        sender.join()
