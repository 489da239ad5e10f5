"""Dead letters of the in-process broker. They outlive the process here."""

from collections.abc import Callable, Collection
from typing import NamedTuple, Protocol

from notices.ids import new_id
from storage.engine import database
from storage.engine.chunks import chunks
from storage.models import DeadLetters


class DeadLetter(NamedTuple):
    queue: str
    delivery_id: str | None  # None for a message that could not be understood.


Chooser = Callable[[Collection[DeadLetter]], Collection[DeadLetter]]


class DeadLetterBox(Protocol):
    def counts(self) -> dict[str, int]: ...

    def sift(self, choose: Chooser, wait_seconds: float) -> int:
        """Shows `choose` every letter, a batch at a time. Removes those that it returns.

        Raises Contended if another reader keeps the letters from it for `wait_seconds`.
        """


class StoredDeadLetters:
    def add(self, letter: DeadLetter) -> None:
        with database.transaction():
            DeadLetters.insert(id=new_id("ltr"), **letter._asdict()).execute()

    def counts(self) -> dict[str, int]:
        found = database.rows("SELECT queue, count(*) FROM dead_letters GROUP BY queue")
        return {row[0]: row[1] for row in found}

    def sift(self, choose: Chooser, wait_seconds: float) -> int:
        removed = 0
        stored = database.rows("SELECT id, queue, delivery_id FROM dead_letters ORDER BY id")
        for batch in chunks(stored):
            letters = {id: DeadLetter(queue, delivery_id) for id, queue, delivery_id in batch}
            chosen = set(choose(letters.values()))
            ids = [id for id, letter in letters.items() if letter in chosen]
            with database.transaction():
                removed += DeadLetters.delete().where(DeadLetters.id.in_(ids)).execute()
        return removed
