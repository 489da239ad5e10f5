"""Dates, numbers and prices are written as their reader writes them."""

import re
import string
from time import thread_time

import pytest

from notices.budget import MAX_SECONDS, Budget
from notices.documents import load_json
from notices.errors import Refusal
from notices.locales import Conventions
from notices.templates import run_template

NARROW = frozenset(string.ascii_letters + string.digits + " ,.:/+-'()$£¥€éà")
LATE = "2027-08-04T23:30:00Z"


def written(step, x, locale="en", zone="UTC", alphabet=None):
    conventions = Conventions(locale, zone, alphabet)
    text = run_template(f"{{{{ x | {step} }}}}", {"x": x}, conventions, Budget()).plain
    return text if alphabet else " ".join(text.split())


@pytest.mark.parametrize(
    ("step", "x", "locale", "zone", "expected"),
    [
        ("datetime", LATE, "en-US", "America/New_York", "Aug 4, 2027, 7:30 PM"),
        ("date('long')", LATE, "fr-CA", "America/Toronto", "4 août 2027"),
        ("date", LATE, "de-US", "Europe/Berlin", "05.08.2027"),
        ("date('long')", LATE, "ja", "Asia/Tokyo", "2027年8月5日"),
        ("date('EEE')", LATE, "zh-TW", "UTC", "週三"),
        ("time('HH:mm zzzz')", LATE, "en-JP", "Europe/London", "00:30 British Summer Time"),
        ("date", "2027-01-04", "en", "Pacific/Honolulu", "Jan 4, 2027"),
        ("date", " 20270104 ", "en", "Pacific/Honolulu", "Jan 4, 2027"),
        ("time", "2027-01-04 09:00:00.5+0100", "de", "UTC", "08:00"),
        ("datetime('y-MM-dd HH:mm')", 1798761600, "en", "Asia/Kolkata", "2027-01-01 05:30"),
        ("date", "1798761600", "en", "UTC", "Jan 1, 2027"),
        ("date | default('never')", None, "en", "UTC", "never"),
        ("number", 1234567.00005, "de", "UTC", "1.234.567,00005"),
        ("number", 0.1 + 0.2, "en", "UTC", "0.3"),
        ("number(2)", "1234567.125", "en-IN", "UTC", "12,34,567.13"),
        ("number", 10**29 + 1, "en", "UTC", f"{10**29 + 1:,}"),
        ("money('usd')", 2.665, "en-US", "UTC", "$2.67"),
        ("money('USD')", -0.001, "en-US", "UTC", "$0.00"),
        (
            "money('USD')",
            load_json(b"12345678901234567.89"),
            "en",
            "UTC",
            "$12,345,678,901,234,567.89",
        ),
        ("money('EUR')", "12.50", "fr", "UTC", "12,50 €"),
        ("money('JPY')", 1234.5, "en", "UTC", "¥1,235"),
        ("money('KWD')", 1, "de", "UTC", "1,000 KWD"),
        ("money('EUR')", None, "en", "UTC", ""),
    ],
)
def test_each_reader_gets_their_own(step, x, locale, zone, expected):
    assert written(step, x, locale, zone) == expected


@pytest.mark.parametrize(
    ("step", "x", "cause"),
    [
        ("date", "2027-01-04T09:00:00", "has no offset"),
        ("date", "01/04/2027", "not a date"),
        ("date", "2027-02-30", "not a date"),
        ("date", True, "not a date"),
        ("date", 20270104, "write it as 2027-01-04"),
        ("date", 1798761600000, "milliseconds"),
        ("time", "2027-01-04", "no time of day"),
        ("date('%Y-%m-%d')", LATE, "a pattern such as"),
        ("date('shrot')", LATE, "give the style"),
        ("date('YYYY-MM-DD')", LATE, "the year is y"),
        ("date('d ' * 99)", LATE, "100 characters"),
        ("number", "1,5", "not a number"),
        ("number", "NaN", "not a number"),
        ("number", [1], "not a number"),
        ("number", "1e999999999", "30 digits"),
        ("number(999999999)", 1, "from 0 to 30"),
        ("money('EUR')", 1e300, "30 digits"),
        ("money('EURO')", 1, "unknown currency 'EURO'"),
        ("money('hunter2')", 1, "unknown currency;"),
    ],
)
def test_what_could_be_misread_is_refused_by_name(step, x, cause):
    with pytest.raises(Refusal, match=f"^data: x does not suit .*{re.escape(cause)}"):
        written(step, x)


@pytest.mark.parametrize(
    ("step", "x", "locale", "expected"),
    [
        ("time", LATE, "en-US", "11:30 PM"),
        ("date('long')", "2027-02-04", "fr", "4 février 2027"),
        ("date('long')", LATE, "fr", "04/08/2027"),
        ("datetime('d MMMM HH:mm')", LATE, "ja", "2027/08/04 23:30"),
        ("number", -1234.5, "sv", "-1 234,5"),
        ("money('EUR')", 1234.5, "fr", "1 234,50 €"),
        ("money('INR')", -5, "en", "-INR 5.00"),
    ],
)
def test_a_narrow_alphabet_gets_the_nearest_that_it_can_write(step, x, locale, expected):
    assert written(step, x, locale, alphabet=NARROW) == expected


@pytest.mark.parametrize("locale", ["ar-EG", "bg", "de-CH", "fa", "he", "ko", "my", "th", "zh-TW"])
def test_nothing_leaves_the_alphabet(locale):
    for style in ("short", "medium", "long", "full", "EEEE d MMMM, h a zzzz"):
        assert set(written(f"datetime('{style}')", LATE, locale, "Asia/Tokyo", NARROW)) <= NARROW
    for step in ("number", "money('ILS')", "money('USD')"):
        assert set(written(step, -1234567.5, locale, alphabet=NARROW)) <= NARROW


def test_loading_is_not_counted_against_a_request():
    budget = Budget()
    for seconds in (0.02, MAX_SECONDS + 0.02):
        with budget.not_counting():
            end = thread_time() + seconds
            while thread_time() < end:
                pass
        budget.check_time()
