"""What a type's settings and a request's data make of a mail."""

import pytest
from hypothesis import given

from channels.config import parse_settings
from channels.mail.words import as_mail, render
from notices.channel import Channel
from notices.errors import Refusal, SetupError
from notices.notice_type import NoticeType
from notices.rendering import Draft, plain_words
from notices.request import Recipient
from notices.words import MAX_PARTS_BYTES, MAX_PAYLOAD_BYTES, Words

from .writing import Page, mail_of, seeded, texts, words_of

URL = "https://example.com/posts/1?a=1&b=2"


@pytest.mark.parametrize(
    ("title", "subject"), [("A\r\nB\x1b", "A B"), (" ", "First line"), ("\x07", "First line")]
)
def test_the_subject_is_the_title_or_else_the_first_line(title, subject):
    parts = words_of({"x": title}, title="{{ x }}", body="\nFirst line\nSecond").parts
    assert (parts.subject, parts.text) == (subject, "First line\nSecond")


def test_long_parts_are_whole_though_the_console_cuts_the_same_template():
    notice_type = NoticeType(channels=["console", "email"], body="{{ x }}")
    draft = Draft(notice_type, {"x": "é" * 250_000})
    assert plain_words(draft, Channel.CONSOLE).shortened
    words = render(draft, Channel.EMAIL)
    assert words.parts.text == "é" * 250_000 and not words.shortened
    assert len(words.parts.subject) == 1000
    assert len((words.title + words.body).encode()) <= MAX_PAYLOAD_BYTES


def test_the_parts_may_reach_the_limit_together():
    table = {"title": "T", "body": "{{ x }}", "footer": "F"}
    assert words_of({"x": "x" * (MAX_PARTS_BYTES - 2)}, **table)
    with pytest.raises(Refusal, match="512 KiB"):
        words_of({"x": "x" * (MAX_PARTS_BYTES - 1)}, **table)


@pytest.mark.parametrize(
    ("table", "value", "cause"),
    [
        ({"html": "{{ x }}"}, "&" * 110_000, "512 KiB"),
        ({"body": "{% for _ in range(50) %}{{ x }}{% endfor %}."}, " " * 100_000, "512 KiB"),
        ({"body": "{{ x }}"}, " ", "empty message"),
        ({"from_name": "{{ x }}"}, "x" * 201, "from_name"),
        ({"reply_to": "{{ x }}"}, "a@example.com\nBcc: b@example.com", "reply_to"),
    ],
    ids=["escaped", "cut", "empty", "from_name", "reply_to"],
)
def test_a_refusal_names_its_cause(table, value, cause):
    with pytest.raises(Refusal, match=cause):
        words_of({"x": value}, **table)


def test_what_renders_to_nothing_is_left_out():
    table = dict.fromkeys(("html", "from_name", "reply_to", "footer", "url"), " {{ x }} ")
    assert mail_of({"x": None}, **table) == mail_of()


@pytest.mark.parametrize(
    ("value", "url"),
    [
        (f" {URL} ", URL),
        ("mailto:a@example.com", "mailto:a@example.com"),
        ("/posts/a b", "/posts/a%20b"),
        ("/\t/example.com", "/%09/example.com"),
        *((bad, None) for bad in ("//example.com", "/\\example.com", "javascript:a", "https://")),
        pytest.param(URL + "x" * 5000, None, id="long"),
    ],
)
def test_a_url_is_for_the_web_or_mail_or_a_path(value, url):
    draft = Draft(NoticeType(channels=["console"], body="a", url="{{ x }}"), {"x": value})
    assert plain_words(draft, Channel.CONSOLE).url == render(draft, Channel.EMAIL).url == url


def test_the_layout_has_paragraphs_links_a_button_and_the_footer():
    body = "One\ntwo (https://example.com/a_(b)).\n\nSee https://example.com/c, then."
    mail = mail_of(title="A <title>", body=body, url=URL, footer="1 Main & Co")
    page = Page(mail.html)
    assert mail.text == f"{body}\n\n{URL}\n\n-- \n1 Main & Co"
    assert page.links == ["https://example.com/a_(b)", "https://example.com/c", URL]
    assert [tag for tag, _ in page.tags if tag in ("h1", "p", "br")][:4] == ["h1", "p", "br", "p"]
    assert "A <title>" in page.text and "1 Main & Co" in page.text


@pytest.mark.parametrize(("locale", "expected"), [("pt-BR", {"lang": "pt-BR"}), (None, {})])
def test_the_layout_names_the_recipients_language_if_it_is_known(locale, expected):
    mail = as_mail(words_of(), Recipient("person", "p1", locale=locale), ())
    assert Page(mail.html).tags[0] == ("html", expected)


def test_a_path_is_no_link_in_a_mail():
    assert mail_of(url="/posts/1") == mail_of()


def test_the_footer_ends_the_body_of_a_types_own_html():
    html = mail_of(html="<html><BODY>Own</BODY></html>", footer="<Acme>").html
    assert html.startswith("<html><BODY>Own<div") and html.endswith("</div></BODY></html>")
    assert Page(html).text == "Own<Acme>"


def test_words_with_no_parts_make_a_mail_too():
    mail = as_mail(Words("A\ntitle", "Hello"), Recipient("person", "p1"), ())
    assert (mail.subject, mail.text) == ("A title", "Hello") and "Hello" in Page(mail.html).text


@seeded
@given(texts)
def test_data_stays_text_in_the_layout(value):
    page = Page(mail_of({"x": value}, title="T", body="B {{ x }}", footer="F {{ x }}").html)
    own = {tag for tag, _ in Page(mail_of(title="T").html).tags}
    assert {tag for tag, _ in page.tags} <= own | {"a", "br"}
    assert all(link.startswith("https://") for link in page.links)
    assert "".join(page.text.split()) == "".join(f"TTB{value}F{value}".split())


def load(folder, lines, channel="email"):
    config = f'[types.a]\nchannels = ["{channel}"]\nbody = "a"\n{lines}'
    return parse_settings(config.encode(), str(folder / "handbell.toml")).types["a"]


def test_an_html_file_is_read_from_beside_the_config_as_windows_saves_it(tmp_path):
    (tmp_path / "a.html").write_bytes("<p>é\r\n{{ x }}</p>".encode("utf-8-sig"))
    assert load(tmp_path, 'html_file = "a.html"').html == "<p>é\n{{ x }}</p>"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot be read"),
        (b"\n", "is empty"),
        ("é".encode("utf-16"), "not UTF-8"),
        (b"<p>\n{{ x", "line 2"),
        pytest.param(b"x" * 600_000, "is past the limit", id="long"),
    ],
)
def test_a_bad_html_file_stops_start_up(tmp_path, content, cause):
    if content:
        (tmp_path / "a.html").write_bytes(content)
    with pytest.raises(SetupError, match=rf"types\.a\.html_file: .*a\.html: {cause}"):
        load(tmp_path, 'html_file = "a.html"')


@pytest.mark.parametrize(
    ("lines", "channel", "cause"),
    [
        ('html = "a"\nhtml_file = "a.html"', "email", "html_file: cannot be set with html"),
        ('footer = "a"', "console", "footer: is never used"),
        ('reply_to = "help"', "email", "reply_to: must have exactly one @"),
        ('html = "{{ x | urlize }}"', "email", "html: line 1 .*urlize"),
    ],
)
def test_settings_that_cannot_work_stop_start_up(tmp_path, lines, channel, cause):
    with pytest.raises(SetupError, match=rf"types\.a\.{cause}"):
        load(tmp_path, lines, channel)
