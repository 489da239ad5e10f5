"""A notice's status, the moves of a delivery, and the wait between attempts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notices.backoff import retry_wait
from notices.settings import DeliverySettings
from notices.status import CLOSED, FINAL, MOVES, NoticeStatus, Status, notice_status

deliveries = st.lists(st.tuples(st.sampled_from(Status), st.booleans()), max_size=6)
standing = st.sampled_from(sorted(set(NoticeStatus) - CLOSED))
left_out = st.sampled_from([Status.SKIPPED, Status.CANCELLED, Status.EXPIRED])


@pytest.mark.parametrize(
    ("statuses", "expected"),
    [
        ("", "no_channel"),
        ("skipped cancelled expired", "no_channel"),
        ("queued queued skipped", "routed"),
        ("queued queued-again", "delivering"),
        ("queued delivered", "delivering"),
        ("sending failed", "delivering"),
        ("ambiguous delivered", "delivering"),
        ("delivered sent expired", "delivered"),
        ("sent failed", "partially_delivered"),
        ("failed skipped", "failed"),
    ],
)
def test_a_notice_takes_the_first_status_that_fits(statuses, expected):
    words = [word.partition("-") for word in statuses.split()]
    given = [(Status(status), bool(again)) for status, _, again in words]
    assert notice_status(NoticeStatus.ROUTED, given) == expected


@given(st.sampled_from(sorted(CLOSED)), deliveries)
def test_a_withdrawn_or_superseded_notice_stays_so(closed, some):
    assert notice_status(closed, some) is closed


@given(standing, standing, deliveries, st.lists(st.tuples(left_out, st.booleans())), st.data())
def test_order_history_and_called_off_deliveries_do_not_count(was, other, some, extra, data):
    shuffled = data.draw(st.permutations(some + extra))
    assert notice_status(was, some) is notice_status(other, shuffled)


@given(standing, deliveries)
def test_a_notices_status_never_claims_more_or_less_than_happened(was, some):
    status, found = notice_status(was, some), {status for status, _ in some}
    is_open = bool(found & {"queued", "sending", "ambiguous"})
    assert (status in ("routed", "delivering")) == is_open
    if not is_open:
        assert status.endswith("delivered") == bool(found & {"delivered", "sent"})
        assert (status in ("failed", "partially_delivered")) == ("failed" in found)


def test_five_statuses_are_final_and_nothing_leaves_them():
    assert sorted(FINAL) == ["cancelled", "delivered", "expired", "failed", "skipped"]
    assert set(MOVES) == set(Status) - FINAL


@given(st.integers(1, 200), st.floats(0.01, 100), st.floats(0.01, 10_000))
def test_the_wait_doubles_up_to_the_cap_and_is_then_jittered_by_a_fifth(attempt, base, cap):
    nominal = min(base * 2 ** (attempt - 1), cap)
    assert retry_wait(attempt, base, cap) == pytest.approx(nominal, rel=0.2001)


@pytest.mark.parametrize(("attempt", "nominal"), [(1, 30), (2, 60), (6, 960), (7, 1800)])
def test_default_waits_spread_over_the_whole_jitter_even_at_the_cap(attempt, nominal):
    settings = DeliverySettings()
    base, cap = settings.retry_base_seconds, settings.retry_cap_seconds
    shares = [retry_wait(attempt, base, cap) / nominal for _ in range(1000)]
    assert 0.8 <= min(shares) < 0.83
    assert 1.17 < max(shares) <= 1.2


@given(st.floats(0, 100_000))
def test_the_providers_delay_counts_only_where_it_is_longer(delay):
    assert max(24, delay) <= retry_wait(1, 30, 1800, delay) <= max(36, delay)
