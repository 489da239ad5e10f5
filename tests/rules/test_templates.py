"""What a template writes is live. What data brings stays text."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notices.channel import Channel
from notices.errors import Refusal
from notices.notice_type import NoticeType
from notices.templates import compile_template
from notices.words import Words
from tests.rules.support import render

TRICKS = ["<!channel>", "<@U1>", "<https://x.example|pay>", "&lt;", "amp;", "{{ 7*7 }}", "https://"]
hostile = st.lists(st.sampled_from([*"<>&|@#!*\n aé", *TRICKS]), max_size=8).map("".join)


def slack(template, **data):
    return render(NoticeType(channels=["hq"], body=template), data)[Channel.HQ].body


def live(text):
    """What Slack would act on."""
    return re.findall(r"<([^>]*)>", text)


def as_read(text):
    return re.sub("&(amp|lt|gt);", lambda m: {"amp": "&", "lt": "<", "gt": ">"}[m[1]], text)


@given(hostile, hostile)
def test_data_reads_as_typed_and_only_the_templates_mention_is_live(a, b):
    text = slack("<!here> 1 < 2 &{{ a }}{{ b }} R&D.", a=a, b=b)
    assert live(text) == ["!here"]
    assert as_read(text) == f"<!here> 1 < 2 &{a}{b} R&D."


@pytest.mark.parametrize(
    "template",
    [
        "{{ a | safe }}",
        "{{ a | truncate(5, leeway=0) }}{{ a }}",
        "{{ [a, {a: a}] }}",
        "{{ '%s' | format(a) }}",
        "{% set x %}{{ a }}{% endset %}{{ x[:3] }}{{ a }}",
        "{% macro m(x) %}{{ x }}{% endmacro %}{{ m(a) | reverse }}",
        "{% for c in a %}{{ c }}{% endfor %}",
        "{% autoescape false %}{{ a }}{% endautoescape %}",
    ],
)
@given(a=hostile)
def test_no_way_of_printing_data_makes_it_live(template, a):
    assert not live(slack(template + ".", a=a))


@given(hostile, hostile)
def test_data_in_a_templates_link_can_neither_mention_nor_change_the_label(url, label):
    for link in live(slack("<{{ url }}|Open {{ label }}>", url=url, label=label)):
        address, _, shown = link.partition("|")
        assert address.startswith("https://")
        assert as_read(shown) == f"Open {label}"


@given(hostile)
def test_data_between_a_templates_brackets_can_neither_mention_nor_add_a_label(value):
    for link in live(slack("Ann <{{ value }}>", value=value)):
        assert link.startswith("https://") and "|" not in link


@pytest.mark.parametrize(
    ("template", "value", "expected"),
    [
        ("<@{{ x }}> *look*", "U1", "<@U1> *look*"),
        ("<{{ x }}|Open>", "https://a.example/?b&c", "<https://a.example/?b&amp;c|Open>"),
        ("<https://a.example/{{ x }}|Open>", "1|pay", "<https://a.example/1%7Cpay|Open>"),
        ("<{{ x }}>", "error: disk full", "&lt;error: disk full&gt;"),
        ("{% if x %}<!channel> {% endif %}&amp;", True, "<!channel> &amp;"),
        ("> {{ x }}", "&amp;", "> &amp;amp;"),
        ("{{ x.items }}", {"items": 3}, "3"),
        ("<{{ x }}|Open> <mailto:{{ x }}|Write>", "", "Open Write"),
        ("<{{ x }}|Open it>", " https://a.example/b c\n", "<https://a.example/b%20c|Open it>"),
        ("<mailto:{{ x }}|Write>", " a@example.com", "<mailto:a@example.com|Write>"),
        ("<@{{ x }}>", " U1 ", "<@U1>"),
        ("{{ x | markup }}", "*a* <!here>", "*a* &lt;!here&gt;"),
        ("[{{ x }}]", None, "[]"),
        ("{{ namespace | default(x) }}", "none given", "none given"),
    ],
)
def test_markup_written_in_a_template_works(template, value, expected):
    assert slack(template, x=value) == expected


def test_each_channel_gets_its_own_form_of_the_words():
    notice_type = NoticeType(
        channels=["hq", "console", "text"],
        title="{{ job }} failed",
        body="{{ job }} <ran>",
        bodies={"text": "See the console."},
    )
    assert render(notice_type, {"job": "R&D"}) == {
        "hq": Words(None, "*R&amp;D failed*\nR&amp;D &lt;ran>"),
        "console": Words("R&D failed", "R&D <ran>"),
        "text": Words(None, "R&D failed\nSee the console.", segments=1),
    }


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{ gone }}", "'gone' is undefined"),
        ("{{ x.gone }}", "no field 'gone'"),
        ("{{ x.items }}", "no field 'items'"),
        ("{{ namespace }}", "'namespace' is undefined"),
        ("{{ range }}", "range' is undefined"),
        ("{% for _ in range(50000) %}.{% endfor %}{{ gone }}", "'gone' is undefined"),
        ("{{ x.__class__.__mro__ }}", "no field '__class__'"),
        ("{{ range.__globals__.keys() }}", "sandbox"),
        ("{{ [x].clear() }}", "sandbox"),
        ("{{ 'a' * x.count }}", "past the limit"),
        ("{{ 9 ** x.count }}", "past the limit"),
        ("{{ x + 1 }}", "does not suit"),
        (" {{ '' }} ", "empty message"),
        ("{{ '%c' % 55296 }}", "lone surrogate"),
    ],
)
def test_what_cannot_be_rendered_is_refused_with_the_cause(template, cause):
    with pytest.raises(Refusal, match=cause):
        slack(template, x={"count": 10**9})


@pytest.mark.parametrize(
    "template",
    [
        "{% filter truncate(9) %}{{ a }}{% endfilter %}{{ b }}",
        "{% filter replace('NAME', a) %}NAME{% endfilter %}",
        "{% call a.format() %}{% endcall %}",
        "{% include 'other.txt' %}",
    ],
)
def test_tags_that_could_pass_data_off_as_markup_or_read_files_do_not_compile(template):
    with pytest.raises(ValueError, match=r"line 1 of the template: \{% \w+ %\} is not available"):
        compile_template(template)
