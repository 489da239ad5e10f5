"""Tells each mail whether it may write its closing dot. Those that ask together share a commit."""

from collections.abc import Sequence
from queue import SimpleQueue
from typing import NamedTuple

from actors.runtime.batcher import Batcher
from notices import lifecycle
from notices.delivery import Delivery
from notices.status import Status
from storage import restores
from storage.alone import together_or_alone
from storage.change import Change, changing_deliveries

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


def if_still_claimed(change: Change, claimed: Delivery) -> Delivery | None:
    sending = change.among([claimed.id], Status.SENDING)
    return next((one for one in sending if one.attempt_id == claimed.attempt_id), None)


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
    with changing_deliveries([claimed.id for claimed in asking]) as change:
        current = list(filter(None, (if_still_claimed(change, claimed) for claimed in asking)))
        for delivery in current:
            change.save(lifecycle.given_go_ahead(delivery))
        count = restores.count_claim()  # A backup from before now must be noticed.
    restores.record_claim(count)
    return [delivery.latest_attempt.id for delivery in current]
