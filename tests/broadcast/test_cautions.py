"""What `broadcast` and `batch show` say when a file will not simply go out."""

import pytest

from handbell.broadcast.cautions import cautions_for
from notices.request import parse_request

from ..support.waiting import wait_until
from ..timing.support import text_type
from ..timing.test_daily_limit import PUT_OFF, limited
from .support import broadcast, table

FROM_STDIN = ("broadcast", "sms", "-", "--batch", "b")
REQUEST = b'{"type": "sms", "to": [{"person": "anyone"}]}'


@pytest.mark.parametrize(
    ("priority", "rows", "is_too_few", "rest"),
    [
        (None, 9, False, "wait for later days"),
        (None, 10, True, "wait for later days"),
        ("normal", 10, False, "are skipped"),
        ("normal", 11, True, "are skipped"),
    ],
)
def test_a_preview_compares_the_file_with_the_limit(embedded, priority, rows, is_too_few, rest):
    limited(embedded, 10)
    if priority:
        embedded.configure(types={"sms": text_type(priority=priority)})
    tally, _ = broadcast(embedded, table(rows), stores=False)
    [said] = cautions_for(parse_request(REQUEST), tally, embedded.service.installed)
    assert ("too few" in said, rest in said) == (is_too_few, True)


def test_a_preview_says_when_it_would_go(embedded):
    later = embedded.cli(*FROM_STDIN, "--send-at", "2999-01-01T09:00+01:00", stdin=table(1))
    assert "Nothing is sent before 2999-01-01 08:00:00 UTC." in later.stdout
    [past] = embedded.json(*FROM_STDIN, "--send-at", "2020-01-01T00:00Z", stdin=table(1))
    assert ["has passed" in one for one in past["cautions"]] == [True]


def test_a_variable_that_every_row_lacks_is_named_with_its_remedy(embedded):
    body = "{% set mark = '!' %}{{ club }} {{ text }} {{ day }} {{ recipient.id }}{{ mark }}"
    embedded.configure(types={"sms": text_type(body=body)})
    done = embedded.cli(*FROM_STDIN, "--data", "day=Monday", stdin=table(2), exit=1)
    assert done.stderr.count("no column holds") == 1 and "--data club=VALUE" in done.stderr
    assert "it would send nothing" in done.stdout and "--yes" not in done.stdout


def test_a_batch_that_waits_for_the_next_day_says_so(embedded):
    limited(embedded, 10)
    broadcast(embedded, table(10))
    assert "daily limit" not in embedded.cli("batch", "show", "b").stdout
    with embedded.worker():
        wait_until(lambda: embedded.sql(PUT_OFF) == [(1,)])
    assert "has met its daily limit" in embedded.cli("batch", "show", "b").stdout
