"""Tells each mail whether it may write its closing dot. Those that ask together share a commit."""

from collections.abc import Sequence
from queue import SimpleQueue
from typing import NamedTuple

from actors.runtime.batcher import Batcher
from notices.delivery import Delivery
from storage import restores
from storage.alone import together_or_alone
from storage.change import give_go_ahead
from storage.engine import database

_LINGER_SECONDS = 0.002
_MOST_LINGERS = 10


class _Question(NamedTuple):
    claimed: Delivery
    answer: SimpleQueue[bool | Exception]


class GoAheads(Batcher[_Question]):
    def __init__(self) -> None:
        super().__init__("go-ahead", _answer, _LINGER_SECONDS, _MOST_LINGERS)

    def ask(self, claimed: Delivery) -> bool:
        """True once it is on record that this attempt may have left. Raises Unavailable."""
        question = _Question(claimed, SimpleQueue())
        self.add(question)
        answer = question.answer.get()
        if isinstance(answer, Exception):
            raise answer
        return answer


def _answer(questions: list[_Question]) -> None:
    asking = [question.claimed for question in questions]
    try:
        given = set(together_or_alone(asking, _give, lambda one: one.id, "send"))
    except Exception as error:
        for question in questions:
            question.answer.put(error)
    else:
        for question in questions:
            question.answer.put(question.claimed.latest_attempt.id in given)


def _give(asking: Sequence[Delivery]) -> list[str]:
    """Under the lock that the sweep takes too, so only one of them has an attempt's last word."""
    with database.transaction():
        given = give_go_ahead(asking)
        count = restores.count_claim()  # A backup from before now must be noticed.
    restores.record_claim(count)
    return given
