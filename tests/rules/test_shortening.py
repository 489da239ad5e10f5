"""Fitting text to a channel."""

import re
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from channels.slack.markup import LIMIT as SLACK
from channels.slack.markup import unescape
from notices.channel import Channel
from notices.notice_type import NoticeType
from notices.shorten import MARK, Limit, shorten
from notices.words import Words
from tests.rules.support import render

CHARACTERS = ["a", " ", "я", "語", "😀", "e\u0301", "👩‍👩‍👧‍👦", "🇺🇦", "👍🏽", "\r\n", "각"]
LINK = "https://example.com "
SLACK_WHOLES = ["&amp;", "&lt;", "<@U123>", "<https://example.com|two words>", "\u0600&gt;"]


def units(text):
    return len(text.encode("utf-16-le")) // 2


def limit(max_units, max_bytes, slack=False):
    return (SLACK if slack else Limit(0, 0))._replace(units=max_units, size=max_bytes)


@given(st.data(), st.booleans(), st.integers(1, 80), st.integers(3, 160))
def test_as_many_whole_parts_as_fit_are_kept_and_marked(data, slack, max_units, max_bytes):
    def fits(text):
        return units(text) <= max_units and len(text.encode()) <= max_bytes

    choices = [*CHARACTERS, LINK, *(SLACK_WHOLES if slack else ())]
    parts = data.draw(st.lists(st.sampled_from(choices), min_size=5, max_size=40))
    text = "".join(parts)
    marked = [start + MARK for start in accumulate(parts, initial="")]
    expected = text if fits(text) else max(filter(fits, marked), key=len)
    assert shorten(text, limit(max_units, max_bytes, slack)) == expected


@given(st.text(), st.integers(1, 30), st.integers(3, 60), st.booleans())
def test_any_text_ends_up_within_both_limits(text, max_units, max_bytes, slack):
    fitted = shorten(text, limit(max_units, max_bytes, slack))
    assert units(fitted) <= max_units and len(fitted.encode()) <= max_bytes
    assert fitted == text or (fitted.endswith(MARK) and text.startswith(fitted[:-1]))


def test_the_mark_never_becomes_part_of_an_address():
    assert shorten("see https://a.example now", limit(22, 100)) == "see …"
    assert shorten("see https://a.example now", limit(23, 100)) == "see https://a.example …"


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
    assert over.shortened and over.body.endswith((MARK, "..."))


@pytest.mark.parametrize("channel", Channel)
def test_a_long_title_and_body_fit_the_payload_together(channel):
    words = message(channel, "語" * 50_000, title="{{ text }}")
    assert (words.shortened or words.parts) and words.body.endswith(MARK)
    assert len(((words.title or "") + words.body).encode()) <= 8192


@pytest.mark.parametrize("channel", ["hq", "console"])
def test_words_lost_behind_a_long_blank_are_marked_too(channel):
    assert message(channel, "first" + " " * 50_000 + "last") == Words(
        None, "first…", shortened=True
    )


def words(channel, body, title=None, **data):
    return render(NoticeType(channels=[channel], title=title, body=body), data)[Channel(channel)]


ROOM = {"hq": 4000, "text": 1600, "console": 8192}
runs = st.tuples(
    st.lists(st.sampled_from([*CHARACTERS, *"&<*", "https://example.com/a?b "]), max_size=4),
    st.sampled_from([1, 30, 400, 3000]),
).map(lambda run: "".join(run[0]) * run[1])


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(list(ROOM)), st.lists(runs, min_size=1, max_size=5))
def test_the_templates_own_text_stays_and_nearly_all_the_room_is_used(channel, values):
    own = [f"[{number}]" for number in range(len(values) + 1)]
    template = "".join(f"{text} {{{{ x[{n}] }}}} " for n, text in enumerate(own[:-1])) + own[-1]
    fitted = words(channel, template, x=values)
    assert re.findall(r"\[\d\]", fitted.body) == own and fitted.body.endswith(own[-1])
    used = max(units(fitted.body) / ROOM[channel], len(fitted.body.encode()) / 8192)
    assert used <= 1
    assert used > 0.95 or not fitted.shortened or any(value.isspace() for value in values)
    assert fitted.shortened == (MARK in fitted.body or "..." in fitted.body)
    if channel == "hq":
        assert not re.search("&(?!amp;|lt;)", fitted.body)


@pytest.mark.parametrize("channel", ROOM)
def test_the_longest_values_are_cut_level_with_each_other(channel):
    body = words(channel, "{{ x }} {{ y }} {{ z }}", x="x" * 50_000, y="y" * 300, z="z" * 6000).body
    assert body.count("y") == 300 and abs(body.count("x") - body.count("z")) <= 1
    assert len(body.encode() if channel == "console" else body) == ROOM[channel]


@pytest.mark.parametrize("length", [5000, 500_000])
def test_a_closing_fence_and_the_link_after_it_stay(length):
    data = {"log": "x" * length, "url": "https://example.com/" + "y" * 2500}
    body = words("hq", "```{{ log }}```\n<{{ url }}|Open>", title="{{ 'Failed' }}", **data).body
    assert re.fullmatch(rf"\*Failed\*\n```x+…```\n<{data['url']}\|Open>", body)


@pytest.mark.parametrize("link", ["{{ site }}{{ token }}", "https://example.com/{{ token }}"])
def test_a_bare_link_stays_whole_though_it_is_longer_than_what_is_left_of_a_value(link):
    data = {"log": "x" * 2000, "site": "https://example.com/", "token": "t" * 1000}
    body = words("text", "{{ log }} " + link, **data).body
    assert re.fullmatch(r"x+\.\.\. https://example.com/t{1000}", body)


@pytest.mark.parametrize("channel", ROOM)
def test_a_link_in_json_ends_at_its_quote(channel):
    fitted = message(channel, '{"url":"https://example.com/a","pad":"' + "x" * 9000)
    assert len(fitted.body) >= ROOM[channel] - 2


@pytest.mark.parametrize("length", [4000, 50_000])
@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("See {{ url }} now", "See https://example.com… now"),
        ("{{ 'See ' ~ url }} now", "See https://example.com… now"),
        ("See <{{ url }}|the log> now", "See https://example.com… the log now"),
        ("See <{{ url }}> now", "See https://example.com… now"),
    ],
)
def test_a_link_too_long_to_keep_is_cut_after_its_host(template, expected, length):
    fitted = words("hq", template, url="https://example.com/" + "x" * length)
    assert fitted.shortened and fitted.body == expected


def test_a_long_label_is_cut_inside_its_link():
    body = words("hq", "<https://example.com|{{ x }}>!", x="x" * 5000).body
    assert re.fullmatch(r"<https://example.com\|x+…>!", body) and len(body) == 4000


def test_a_template_that_is_too_long_itself_loses_its_end_and_keeps_short_values():
    body = words("hq", "{{ name }}: {{ log }}" + "o" * 5000, name="Ann", log="x" * 5000).body
    assert re.fullmatch("Ann: x{200}…o+…", body) and len(body) == 4000


LIST = "Failed:\n```\n{% for f in files %}- {{ f }}\n{% endfor %}```\n<{{ url }}|Open>"
URL = "https://example.com/run"


@pytest.mark.parametrize("count", [500, 30_000])
@pytest.mark.parametrize("name", ["src/a&b/file_%d.py", "https://example.com/files/%d"])
def test_a_long_list_loses_its_last_rows_and_keeps_what_follows(name, count):
    files = [name % number for number in range(count)]
    body = words("hq", LIST, title="{{ 'CI' }}", files=files, url=URL).body
    rows = "".join(f"- {file}\n" for file in files[: body.count("\n- ")]).replace("&", "&amp;")
    assert body == f"*CI*\nFailed:\n```\n{rows}…\n```\n<{URL}|Open>" and 3960 < len(body) <= 4000


def test_one_long_value_costs_no_row():
    body = words("hq", LIST, files=["a", "x" * 5000, "c"], url=URL).body
    assert re.search("- a\n- x+…\n- c\n```", body) and len(body) == 4000


def test_a_loop_is_cut_level_with_a_long_value():
    body = words("hq", "{{ log }}" + LIST, log="x" * 5000, files=["y" * 20] * 500, url=URL).body
    assert 1900 < body.count("x") < 2100 and len(body) == 4000


def test_an_inner_loop_loses_rows_and_the_row_around_it_is_closed():
    template = "{% for g in groups %}({% for f in g %}{{ f }},{% endfor %}){% endfor %}!"
    body = words("hq", template, groups=[["a"], ["bb"] * 20_000, ["c"]]).body
    assert re.fullmatch(r"\(a,\)\((bb,){1300,}…\)…!", body)


def test_turns_that_print_nothing_are_no_rows():
    template = "{% for n in range(30000) %}{% if n > 29997 %}{{ n }} {% endif %}{% endfor %}"
    assert words("hq", template) == Words(None, "29998 29999")


def test_a_link_that_a_loop_builds_is_not_left_looking_whole():
    template = "<https://example.com/?{% for n in range(5000) %}{{ n }},{% endfor %}|All>!"
    assert words("hq", template).body == "https://example.com… All!"


def test_mail_keeps_every_row():
    loop = "{% for n in range(9000) %}{{ n }},{% endfor %}"
    notice_type = NoticeType(channels=["console", "email"], title="a", body=loop, html=loop)
    mail = render(notice_type, {})[Channel.EMAIL].parts
    assert mail.text == "".join(f"{n}," for n in range(9000)) and mail.text in mail.html


lists = st.tuples(
    st.sampled_from(["a", "я&", "😀<", "a_b*", "https://example.com/"]),
    st.sampled_from([1, 8]),
    st.sampled_from([0, 3, 100, 3000]),
).map(lambda run: [f"{run[0] * run[1]}{number}" for number in range(run[2])])


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.sampled_from(list(ROOM)), st.lists(lists, min_size=1, max_size=5))
def test_loops_keep_their_first_rows_whole_and_mark_the_rest(channel, values):
    loop = "{%% for row in x[%d] %%}{{ row }}\n{%% endfor %%}end\n"
    fitted = words(channel, "".join(loop % n for n in range(len(values))), x=values)
    *printed, after = unescape(fitted.body).split("end")
    assert not after
    for text, rows in zip(printed, values, strict=True):
        kept = text.split()
        assert kept == rows or (kept[-1] in (MARK, "...") and kept[:-1] == rows[: len(kept) - 1])
    used = max(units(fitted.body) / ROOM[channel], len(fitted.body.encode()) / 8192)
    assert used <= 1 and (used > 0.7 or not fitted.shortened)
