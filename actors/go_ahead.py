"""Tells each mail whether it may write its closing dot. Those that ask together share a commit."""

from queue import SimpleQueue
from typing import NamedTuple

from actors.runtime.batcher import Batcher
from notices.delivery import Delivery
from storage import go_aheads
from storage.alone import together_or_alone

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
        given = set(together_or_alone(asking, go_aheads.give, lambda one: one.id, "send"))
    except Exception as error:
        for question in questions:
            question.answer.put(error)
    else:
        for question in questions:
            question.answer.put(question.claimed.latest_attempt.id in given)
