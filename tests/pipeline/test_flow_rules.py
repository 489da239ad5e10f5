"""The arithmetic of paces and holds."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notices.channel import Channel
from notices.flow import Connection, Flow, KeyRange, Pace
from notices.outcome import Kind, Outcome
from notices.terms import Priority


@given(st.integers(1, 20), st.lists(st.floats(0, 30), max_size=200))
def test_no_sixty_seconds_hold_more_starts_than_the_pace(per_minute, gaps):
    pace, connection, now, starts = Pace(0, per_minute), Connection("hq"), 1e9, []
    for gap in gaps:
        now += gap
        if connection.admits("ticket", pace, now):
            connection = connection.after_start(pace, now)
            starts.append(now)
        else:
            assert now - starts[-per_minute] < 62, "it held back more than it had to"
    assert all(b - a > 60 for a, b in zip(starts, starts[per_minute:], strict=False))


@given(st.lists(st.sampled_from([Kind.UNKNOWN] * 6 + list(Kind)), max_size=40))
def test_a_hold_begins_with_a_block_or_five_unknowns_and_ends_with_a_clear_answer(kinds):
    connection, held, in_a_row = Connection("hq"), False, 0
    for kind in (kind for kind in kinds if kind is not Kind.UNSTARTED):
        connection = connection.after_call(Outcome(kind, "code"), 1e9, 1e9, 30)
        in_a_row = in_a_row + 1 if kind is Kind.UNKNOWN else 0
        held = held and kind not in (Kind.ACCEPTED, Kind.REFUSED)
        held = held or kind is Kind.BLOCKED or in_a_row >= 5
        assert connection.held == held


flows = st.builds(
    Flow.of,
    st.sampled_from(Priority),
    st.sampled_from(Channel),
    st.text(min_size=1),
    st.sampled_from(["", "l"]),
)


@given(flows, flows)
def test_no_two_flows_share_a_key_whatever_the_tenants_are_called(one, other):
    assert (one.key == other.key) == (one == other)


@given(flows, flows)
def test_a_range_of_keys_holds_the_flows_of_one_priority_and_connection_alone(one, other):
    after, before = KeyRange.of(one.priority, one.connection)
    is_alike = (one.priority, one.connection) == (other.priority, other.connection)
    assert (after < other.key < before) == is_alike


@given(st.integers(1, 12), st.integers(1, 4), st.floats(0.5, 100))
def test_an_unnamed_wait_doubles_each_round_up_to_the_back_off(rounds, at_once, backoff):
    connection, now, limited = Connection("text"), 1e6, Outcome(Kind.RETRY, rate_limited=True)
    for round in range(rounds):
        for _ in range(at_once):
            connection = connection.after_call(limited, now, now + 0.1, backoff)
        assert connection.resume_at - (now + 0.1) == pytest.approx(min(2**round, backoff))
        now = connection.resume_at
    well = connection.after_call(Outcome(Kind.ACCEPTED), now, now, backoff)
    assert well.after_call(limited, now, now, backoff).resume_at - now <= 1
