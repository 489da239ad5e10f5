"""What an SMS is billed as."""

import pytest

from channels.catalog import DECLARATIONS
from notices.channel import Channel
from notices.locales import Conventions
from notices.notice_type import NoticeType
from notices.rendering import Draft
from tests.rules.support import render


def text(value):
    return render(NoticeType(channels=["text"], body="{{ x }}"), {"x": value})[Channel.TEXT]


@pytest.mark.parametrize(
    ("value", "segments"),
    [
        *(("a" * 160, 1), ("a" * 161, 2), ("a" * 306, 2), ("a" * 307, 3)),
        *(("a" * 158 + "€", 1), ("a" * 159 + "€", 2), ("é" * 160, 1)),
        *(("a" * 69 + "ŷ", 1), ("a" * 70 + "ŷ", 2), ("€" * 69 + "ŷ", 1)),
        *(("😀" * 35, 1), ("😀" * 36, 2)),
        # A pair is not split between segments.
        *(("a" * 151 + "€" + "a" * 153, 2), ("a" * 152 + "€" + "a" * 152, 3)),
        *(("😀" * 66, 2), ("😀" * 67, 3)),
    ],
    ids=lambda given: str(len(given)) if isinstance(given, str) else None,
)
def test_segments_at_the_boundaries(value, segments):
    assert text(value).segments == segments


@pytest.mark.parametrize("end", ["a", "aaaaŷ"])
def test_the_cut_mark_does_not_force_ucs2(end):
    words = text("a" * 1600 + end)
    assert (words.body, words.segments) == ("a" * 1597 + "...", 11)


@pytest.mark.parametrize("locale", ["en-US", "fr"])
def test_a_formatted_date_or_number_does_not_force_ucs2(locale):
    notice_type = NoticeType(channels=["text"], body="{{ at | datetime }} {{ 12345.5 | number }}")
    draft = Draft(notice_type, {"at": "2026-03-05T14:30:00Z"}, Conventions(locale, "UTC"))
    declaration = DECLARATIONS[Channel.TEXT]
    assert declaration.remark(declaration.render(draft, Channel.TEXT)) == "1 segment"


def test_a_text_that_is_ucs2_anyway_has_the_shorter_mark():
    assert text("ŷ" * 1601).body == "ŷ" * 1599 + "…"


@pytest.mark.parametrize(
    ("value", "remark", "character"),
    [
        ("a", "1 segment", None),
        ("a" * 70 + "ŷ", "2 segments; ŷ (U+0177) forces UCS-2", "ŷ"),
        ("a\u202fb", "1 segment; U+202F forces UCS-2", "\u202f"),
    ],
)
def test_a_preview_names_the_character_that_forces_ucs2(value, remark, character):
    declaration, words = DECLARATIONS[Channel.TEXT], text(value)
    assert declaration.remark(words) == remark
    assert declaration.details(words) == {"segments": words.segments, "ucs2_character": character}
