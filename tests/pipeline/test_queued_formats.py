"""What waits in the broker is read by whichever version runs next."""

import json

import pytest

from actors.runtime import messages
from notices.outcome import Kind, Outcome, Result

RESULT = Result("dlv_1.a", Outcome(Kind.RETRY, "ratelimited", rate_limited=True, delay=2.5))
NAMED = {
    "kind": "retry",
    "code": "ratelimited",
    "reference": None,
    "receipt_follows": False,
    "rate_limited": True,
    "delay": 2.5,
    "unanswered": False,
}
AS_FIRST_RELEASED = ["retry", "ratelimited", None, False, True, 2.5, False]


def body(outcome):
    message = json.loads(messages.results([RESULT]).encode())
    return json.dumps(message | {"args": [[["dlv_1.a", outcome]]]}).encode()


def test_an_outcome_is_queued_by_name():
    assert json.loads(messages.results([RESULT]).encode())["args"] == [[["dlv_1.a", NAMED]]]


@pytest.mark.parametrize("outcome", [NAMED, AS_FIRST_RELEASED, NAMED | {"added_later": 1}])
def test_each_form_of_an_outcome_is_understood(outcome):
    assert messages.understood("settle", body(outcome))
    assert messages.result_from(["dlv_1.a", outcome]) == RESULT


@pytest.mark.parametrize("outcome", [{}, {"kind": "lost"}, AS_FIRST_RELEASED[:3], "accepted"])
def test_no_other_is(outcome):
    assert messages.understood("settle", body(outcome)) is None
