"""Data stays text in a type's own HTML."""

from html import escape

import pytest
from hypothesis import given

from notices.errors import Refusal

from .writing import Page, seeded, texts, words_of

MARKUP = "<b>\"A\" & 'B'</b>"
SCRIPT = "javascript:alert(1)"


def html(template, x):
    return words_of({"x": x}, html=template).parts.html


@seeded
@given(texts)
def test_data_reads_as_typed_in_text_and_in_any_attribute(value):
    template = (
        """<p title="{{ x }}" lang='{{ x }}' id={{ x }} class=a>{{ x }}<{{ x }}&{{ x }}</p>"""
    )
    page = Page(html(template, value))
    assert page.tags == [("p", {"title": value, "lang": value, "id": value, "class": "a"})]
    assert page.text == f"{value}<{value}&{value}"


@seeded
@given(texts)
def test_data_adds_no_tag_and_no_other_kind_of_link(value):
    template = "<!-- {{ x }} --><style>p { color: {{ x }} }</style><a href={{ x }}>{{ x }}</a><hr>"
    page = Page(html(template, value))
    assert [tag for tag, _ in page.tags] == ["style", "a", "hr"]
    assert page.links == [None] or page.links[0].startswith("https://")


@pytest.mark.parametrize(
    "template",
    [
        *("{{ x }}", "{{ x | e }}", "{{ x | safe }}", "{{ [x] | map('escape') | join }}"),
        "{% autoescape true %}{{ x }}{% endautoescape %}",
        "{% set y %}{{ x }}{% endset %}{{ y }}",
        "{% macro m() %}{% endmacro %}{% macro n() %}{{ x }}{% endmacro %}{% set m = n %}{{ m() }}",
    ],
)
def test_data_is_escaped_exactly_once(template):
    assert html(template, MARKUP) == escape(MARKUP)


def test_a_macro_writes_markup_and_its_data_stays_text():
    template = "{% macro link(to) %}<a href='{{ to }}'>{{ to }}</a>{% endmacro %}{{ link(x) }}"
    assert html(template, MARKUP) == f"<a >{escape(MARKUP)}</a>"


@pytest.mark.parametrize(
    ("written", "value", "link"),
    [
        ("{{ x }}", " https://example.com/a b?c=1&copy;", "https://example.com/a%20b?c=1&copy;"),
        ("{{ x }}", "MAILTO:a@example.com", "MAILTO:a@example.com"),
        ("https://example.com/?a&amp;b&copy={{ x }}", "1", "https://example.com/?a&b&copy=1"),
        ("tel:{{ x }}", "+15550100", "tel:+15550100"),
        ("tel:{{ x }}", " +1 5550100", "tel:+1%205550100"),
        ("tel:{{ x }}", "", None),
        ("mailto:{{ x }}", " a@example.com ", "mailto:a@example.com"),
        ("{{ x }}", SCRIPT, None),
        ("{{ x }}", f"\x01 {SCRIPT}", None),
        ("{{ x }}script:alert(1)", "java", None),
        ("{{ x }}", "data:text/html,a", None),
        ("/{{ x }}", "/example.com", None),
        ("{{ x }}", "", None),
    ],
)
def test_data_is_an_address_only_for_the_web_or_mail(written, value, link):
    page = Page(html(f'<A HREF = "{written}">label</A><img src="{written}">', value))
    assert (page.links, page.tags[1][1].get("src"), page.text) == ([link], link, "label")


@pytest.mark.parametrize(
    "template",
    [
        "<script>let a = '{{ x }}'</script>",
        "<a onclick=\"f('{{ x }}')\">",
        '<iframe srcdoc="{{ x }}">',
        '<meta http-equiv="refresh" content="0;{{ x }}">',
        '<p style="color: {{ x }}">',
        "<STYLE>p { color: {{ x }} }</STYLE>",
        '<!--[if mso]><v:rect href="{{ x }}"><![endif]-->',
    ],
)
def test_data_is_left_out_where_it_would_be_code(template):
    filled = html(template + "{{ x | length }}", SCRIPT)
    assert "alert" not in filled and filled.endswith(str(len(SCRIPT)))


@pytest.mark.parametrize("colour", ["#0a7", "rgb(1, 2, 3)"])
def test_a_style_takes_a_plain_value(colour):
    assert html('<p style="color: {{ x }}">', colour) == f'<p style="color: {colour}">'


@pytest.mark.parametrize("template", ["<h{{ x }}>", "<p {{ x }}>", "<p data-{{ x }}=1>"])
def test_data_cannot_name_a_tag_or_an_attribute(template):
    with pytest.raises(Refusal, match="type: its html prints a value in the name"):
        html(template, "1")


def test_the_templates_own_markup_is_untouched():
    own = "<!DOCTYPE html><!--[if mso]><x><![endif]--><a href=app://a onclick='a>b'>&nbsp;1 < 2"
    assert html(own + " {{ x }}", "a") == own + " a"
