"""What the pipeline hears from a plugin that breaks the contract."""

import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from channels.adapter import Adapter, CallFailed, Doubt, Finding
from channels.untrusted_adapter import UntrustedAdapter
from notices.documents import is_storable
from notices.outcome import Absent, CannotTell, Found, Kind, Outcome, Report
from notices.request import Recipient
from notices.routing import Skip
from notices.secret import Secret
from notices.status import Status

from .support import attempt

PERSON = Recipient("person", "u17")
PHONE = "+12025550143"


class Scripted(Adapter):
    """Every method does the same: whatever the script does."""

    def __init__(self, script):
        self.script = script

    def act(self, *arguments):
        return self.script(*arguments)

    address_of = open = send = look_up = poll = check = act


def running(script):
    return UntrustedAdapter(Scripted(script), [Secret("token_env", "TOKEN", {"TOKEN": "hunter2"})])


def answering(value):
    return running(lambda *_: value)


def raising(error):
    def script(*_):
        raise error

    return running(script)


def soon(seconds=10):
    return time.monotonic() + seconds


def look_up(guard, attempts="a", timeout=1):
    return guard.look_up(PHONE, [Doubt(one, 0, 1) for one in attempts], 2, timeout)


@pytest.fixture
def hanging():
    released = threading.Event()
    yield running(lambda *_: released.wait())
    released.set()


def test_a_plugin_that_hangs_is_left_behind(hanging):
    assert hanging.send(attempt(seconds=0.5)) == Outcome(Kind.UNKNOWN, "timeout")
    assert hanging.open(PHONE, soon(0.05)) == Outcome(Kind.RETRY, "timeout", unanswered=True)
    assert look_up(hanging, timeout=0.005) == {"a": CannotTell("timeout", None, True)}
    assert hanging.check(0.005) == [Finding("error", "the adapter's check failed: timeout")]
    with pytest.raises(CallFailed, match="timeout"):
        hanging.poll("m-1", soon(0.05))


def test_a_plugin_is_not_called_after_the_deadline():
    calls = []
    assert running(calls.append).send(attempt(seconds=-1)).kind is Kind.RETRY
    assert not calls


def test_the_plugins_deadline_leaves_time_to_hear_its_answer():
    calls, ours = [], attempt()
    running(calls.append).send(ours)
    assert 0 < ours.deadline - calls[0].deadline < 1


@pytest.mark.parametrize(
    "given", [None, True, "accepted", ("accepted",), Outcome("fine"), Outcome(Kind.UNSTARTED)]
)
def test_a_malformed_answer_is_unknown(given):
    assert answering(given).send(attempt()) == Outcome(Kind.UNKNOWN, "malformed_answer")


def test_an_exception_counts_as_not_sent():
    assert raising(KeyError()).send(attempt()) == Outcome(Kind.RETRY, "adapter_error")
    assert raising(KeyError()).address_of(PERSON).reason == "adapter_error"
    assert look_up(raising(KeyError()))["a"].code == "adapter_error"


def test_a_transport_failure_that_escapes_keeps_its_meaning():
    lost = Outcome(Kind.UNKNOWN, "connection_lost")
    assert raising(CallFailed(lost)).send(attempt()) == lost


@pytest.mark.parametrize(
    "code", ["No such number", "to_12025550143", "bad:hunter2", "a\x00", "x" * 65, None, {}]
)
def test_a_code_that_could_hold_prose_a_number_or_the_secret_is_replaced(code):
    outcome = answering(Outcome(Kind.REFUSED, code)).send(attempt())
    assert outcome == Outcome(Kind.REFUSED, "unrecognised_code")


@pytest.mark.parametrize(
    ("reference", "kept"),
    [("m-1", "m-1"), (17, "17"), ("a b", None), ("hunter2/1", None), ("12025550143-1", None)],
)
def test_an_acceptance_stands_whatever_becomes_of_its_reference(reference, kept):
    outcome = answering(Outcome(Kind.ACCEPTED, reference=reference)).send(attempt(to=PHONE))
    assert outcome == Outcome(Kind.ACCEPTED, reference=kept)


ANYTHING = st.none() | st.integers() | st.floats() | st.binary() | st.text(st.characters())


@given(st.sampled_from(Kind) | ANYTHING, *[ANYTHING] * 5)
def test_every_outcome_comes_out_fit_to_store(a, b, c, d, e, f):
    kind, code, reference, receipt, limited, delay, _ = answering(Outcome(a, b, c, d, e, f)).send(
        attempt()
    )
    assert isinstance(kind, Kind) and kind is not Kind.UNSTARTED
    assert all(text is None or is_storable(text) for text in (code, reference))
    assert type(receipt) is type(limited) is bool
    assert delay is None or 0 < delay <= 86400


def test_an_address_is_text_and_a_skip_is_one_line():
    assert answering(PHONE).address_of(PERSON) == PHONE
    assert answering(None).address_of(PERSON).reason == "malformed_answer"
    skip = answering(Skip("", "not\nwith hunter2")).address_of(PERSON)
    assert skip == Skip("unrecognised_code", "not with [secret]")


@pytest.mark.parametrize("given", [None, "", Outcome(Kind.ACCEPTED), Outcome(Kind.UNKNOWN, "x")])
def test_opening_a_destination_never_counts_as_sending(given):
    assert answering(given).open(PHONE, soon()).kind is Kind.RETRY


def test_only_a_proper_absent_is_absent():
    answers = {"a": Absent(), "b": Found("m-1"), "c": (), "d": CannotTell("it broke", -1)}
    found = look_up(answering(answers | {"unasked": Absent()}), "abcde")
    assert isinstance(found.pop("a"), Absent)
    assert found == {
        "b": Found("m-1"),
        "c": CannotTell("malformed_answer"),
        "d": CannotTell("unrecognised_code"),
        "e": CannotTell("malformed_answer"),
    }


def test_a_polled_report_can_only_move_a_delivery_as_a_provider_may():
    def poll(report):
        return answering(report).poll("m-1", soon())

    failed = poll(Report("m-1:failed", "failed", Status.FAILED, "not in service"))
    assert failed == Report("m-1:failed", "failed", Status.FAILED, "unrecognised_code", "m-1")
    assert poll(Report("m-1:again", "again", Status.QUEUED)).status is None
    assert poll("delivered") is None


def test_findings_do_not_show_the_secret():
    findings = answering([Finding("fatal", "hunter2 is wrong")]).check(1)
    assert findings == [Finding("error", "[secret] is wrong")]
