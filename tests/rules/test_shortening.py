"""Fitting text to a channel."""

from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from channels.slack.markup import WHOLES
from notices.channel import Channel
from notices.notice_type import NoticeType
from notices.shorten import LINKS, MARK, shorten
from notices.words import Words
from tests.rules.support import render

CHARACTERS = ["a", " ", "я", "語", "😀", "e\u0301", "👩‍👩‍👧‍👦", "🇺🇦", "👍🏽", "\r\n", "각"]
LINK = "https://example.com/a?b=c "
SLACK_WHOLES = ["&amp;", "&lt;", "<@U123>", "<https://example.com|two words>", "\u0600&gt;"]


def units(text):
    return len(text.encode("utf-16-le")) // 2


@given(st.data(), st.booleans(), st.integers(1, 80), st.integers(3, 160))
def test_as_many_whole_parts_as_fit_are_kept_and_marked(data, slack, max_units, max_bytes):
    def fits(text):
        return units(text) <= max_units and len(text.encode()) <= max_bytes

    choices = [*CHARACTERS, LINK, *(SLACK_WHOLES if slack else ())]
    parts = data.draw(st.lists(st.sampled_from(choices), min_size=5, max_size=40))
    text = "".join(parts)
    marked = [start + MARK for start in accumulate(parts, initial="")]
    expected = text if fits(text) else max(filter(fits, marked), key=len)
    assert shorten(text, max_units, max_bytes, WHOLES if slack else LINKS) == expected


@given(st.text(), st.integers(1, 30), st.integers(3, 60), st.booleans())
def test_any_text_ends_up_within_both_limits(text, max_units, max_bytes, slack):
    fitted = shorten(text, max_units, max_bytes, WHOLES if slack else LINKS)
    assert units(fitted) <= max_units and len(fitted.encode()) <= max_bytes
    assert fitted == text or (fitted.endswith(MARK) and text.startswith(fitted[:-1]))


def test_the_mark_never_becomes_part_of_an_address():
    assert shorten("see https://a.example now", 22, 100) == "see …"
    assert shorten("see https://a.example now", 23, 100) == "see https://a.example …"


def message(channel, text, title=None):
    notice_type = NoticeType(channels=[channel], title=title, body="{{ text }}")
    return render(notice_type, {"text": text})[Channel(channel)]


@pytest.mark.parametrize(
    ("channel", "character", "most"),
    [
        ("hq", "a", 4000),
        ("slack", "&", 800),
        ("hq", "😀", 2000),
        ("hq", "語", 2730),
        ("text", "&", 1600),
        ("text", "😀", 800),
        ("console", "a", 8192),
        ("console", "я", 4096),
    ],
)
def test_each_channel_takes_text_up_to_its_limit_and_no_more(channel, character, most):
    at_limit, over = (message(channel, character * count) for count in (most, most + 1))
    assert not at_limit.shortened and MARK not in at_limit.body
    assert over.shortened and over.body.endswith(MARK)


@pytest.mark.parametrize("channel", Channel)
def test_a_long_title_and_body_fit_the_payload_together(channel):
    words = message(channel, "語" * 50_000, title="{{ text }}")
    assert (words.shortened or words.parts) and words.body.endswith(MARK)
    assert len(((words.title or "") + words.body).encode()) <= 8192


@pytest.mark.parametrize("channel", ["hq", "console"])
def test_words_lost_behind_a_long_blank_are_marked_too(channel):
    assert message(channel, "first" + " " * 50_000 + "last") == Words(
        None, "first …", shortened=True
    )
