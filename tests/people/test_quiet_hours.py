"""When quiet hours end, on a wall clock that may be put forward or back."""

from datetime import datetime, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notices.locales import zone_named
from notices.quiet_hours import QuietHours

# Each just before a change of its clocks. Lord Howe moves by half an hour, and Havana at midnight.
CHANGES = [
    ("America/New_York", "2027-03-13T12:00Z"),
    ("America/New_York", "2027-11-06T12:00Z"),
    ("Australia/Lord_Howe", "2027-04-03T00:00Z"),
    ("Australia/Lord_Howe", "2027-10-02T00:00Z"),
    ("America/Havana", "2027-03-13T12:00Z"),
    ("America/Havana", "2027-11-06T12:00Z"),
    ("Asia/Kathmandu", "2027-01-01T00:00Z"),
]


def at(text):
    return datetime.fromisoformat(text).timestamp()


def hours(start, end, zone="America/New_York"):
    return QuietHours(time.fromisoformat(start), time.fromisoformat(end), zone_named(zone))


@pytest.mark.parametrize(
    ("start", "end", "moment", "ends"),
    [
        ("21:00", "08:00", "2027-01-04T20:59:59-05:00", None),
        ("21:00", "08:00", "2027-01-04T21:00-05:00", "2027-01-05T08:00-05:00"),
        ("21:00", "08:00", "2027-01-05T00:00-05:00", "2027-01-05T08:00-05:00"),
        ("21:00", "08:00", "2027-01-05T08:00-05:00", None),
        ("13:00", "15:00", "2027-01-05T14:00-05:00", "2027-01-05T15:00-05:00"),
        ("13:00", "15:00", "2027-01-05T23:00-05:00", None),
        ("22:00", "00:00", "2027-01-05T23:00-05:00", "2027-01-06T00:00-05:00"),
        ("21:00", "08:00", "2027-03-13T22:00-05:00", "2027-03-14T08:00-04:00"),
        ("21:00", "08:00", "2027-11-06T22:00-04:00", "2027-11-07T08:00-05:00"),
        ("21:00", "02:30", "2027-03-13T22:00-05:00", "2027-03-14T03:00-04:00"),
        ("21:00", "01:30", "2027-11-06T22:00-04:00", "2027-11-07T01:30-04:00"),
        ("21:00", "01:30", "2027-11-07T01:10-05:00", "2027-11-07T01:30-05:00"),
    ],
)
def test_they_end_on_the_persons_own_clock(start, end, moment, ends):
    quiet = hours(start, end)
    assert (quiet.end_after(at(moment)) if quiet.cover(at(moment)) else None) == (ends and at(ends))


@given(
    st.sampled_from(CHANGES),
    st.lists(st.integers(0, 95), min_size=2, max_size=2, unique=True),
    st.integers(0, 36 * 3600),
)
def test_what_waits_goes_outside_them_and_waits_no_longer_than_they_last(change, quarters, later):
    start, end = (time(quarter // 4, quarter % 4 * 15) for quarter in quarters)
    quiet, moment = QuietHours(start, end, zone_named(change[0])), at(change[1]) + later
    if quiet.cover(moment):
        ends = quiet.end_after(moment)
        assert ends > moment
        assert not quiet.cover(ends)
        assert quiet.cover(ends - 1)
        # Only a repeated hour can interrupt them.
        assert sum(not quiet.cover(one) for one in range(int(moment), int(ends), 900)) <= 4
