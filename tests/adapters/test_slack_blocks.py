"""In Slack, marks from data format nothing, and the template's own markup still works."""

import time
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from slack_sdk.models.blocks import RichTextBlock
from slack_sdk.models.blocks import block_elements as sdk

from channels.adapter import Doubt
from channels.slack.blocks import rich_text
from channels.untrusted_adapter import UntrustedAdapter
from handbell.standins import faults, slack_blocks
from notices.channel import Channel
from notices.notice_type import NoticeType
from notices.outcome import Found, Kind
from tests.rules.support import render

from .support import attempt, methods

CRON = "*/5 * * * *"
PARTS = sdk.RichTextElementParts
MODELS = {
    model.type: model
    for model in (
        *(sdk.RichTextSectionElement, sdk.RichTextQuoteElement, sdk.RichTextPreformattedElement),
        *(PARTS.Text, PARTS.Link, PARTS.Emoji, PARTS.Date),
        *(PARTS.User, PARTS.Channel, PARTS.UserGroup, PARTS.Broadcast),
    )
}
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def words_of(body, x=CRON, title=None):
    return render(NoticeType(channels=["hq"], title=title, body=body), {"x": x})[Channel.HQ]


def as_model(element):
    fields = {name: value for name, value in element.items() if name != "type"}
    if "elements" in fields:
        fields["elements"] = [as_model(inner) for inner in fields["elements"]]
    if "style" in fields:
        fields["style"] = PARTS.TextStyle(**fields["style"])
    return MODELS[element["type"]](**fields)


def sections(words):
    """Of its block, which the SDK's models and the stand-in must both agree with."""
    block = rich_text(words.body, words.literal)
    assert RichTextBlock(elements=list(map(as_model, block["elements"]))).to_dict() == block
    assert slack_blocks.error_in([block]) is None
    return [(one["type"].removeprefix("rich_text_"), one["elements"]) for one in block["elements"]]


def text(words, *styles):
    style = {"style": dict.fromkeys(styles, True)} if styles else {}
    return {"type": "text", "text": words, **style}


def link(url, label=None, *styles):
    return (text(label, *styles) if label else {}) | {"type": "link", "url": url}


@pytest.mark.parametrize(
    ("markup", "elements"),
    [
        ("*a _b_*", [text("a ", "bold"), text("b", "bold", "italic")]),
        ("~a~ `*b* :c:`", [text("a", "strike"), text(" "), text("*b* :c:", "code")]),
        ("_a_b_", [text("a_b", "italic")]),
        ("<https://a.example/_b_?c&d>", [link("https://a.example/_b_?c&d")]),
        ("*<https://a.example|R&D>*", [link("https://a.example", "R&D", "bold")]),
        ("<https://a.example|_a_>", [link("https://a.example", "a", "italic")]),
        ("*https://a.example*", [link("https://a.example", "https://a.example", "bold")]),
        ("a@example.com", [link("mailto:a@example.com", "a@example.com")]),
        ("<@U1>", [{"type": "user", "user_id": "U1"}]),
        ("<#C1|ops>", [{"type": "channel", "channel_id": "C1"}]),
        ("<!subteam^S1>", [{"type": "usergroup", "usergroup_id": "S1"}]),
        ("<!here>", [{"type": "broadcast", "range": "here"}]),
        (":red_circle::+1:", [{"type": "emoji", "name": name} for name in ("red_circle", "+1")]),
        (
            "<!date^1700000000^{date_short} at {time}|soon>",
            [
                {"type": "date", "timestamp": 1700000000, "fallback": "soon"}
                | {"format": "{date_short} at {time}"}
            ],
        ),
    ],
)
def test_the_templates_own_markup_works_beside_data(markup, elements):
    assert sections(words_of(markup + " {{ x }}")) == [("section", [*elements, text(f" {CRON}")])]


def test_a_title_a_quote_and_a_fence_hold_data_as_typed():
    words = words_of("> {{ x }}\n```\n{{ x }}\n```\nend\n>>> a\nb", "```*a*", title="{{ x }}")
    assert sections(words) == [
        ("section", [text("```*a*", "bold")]),
        ("quote", [text("```*a*")]),
        ("preformatted", [text("```*a*")]),
        ("section", [text("end")]),
        ("quote", [text("a\nb")]),
    ]


def test_an_address_in_data_is_still_a_link():
    url = "https://a.example/_b_?c&d=e_"
    assert sections(words_of("{{ x }}", f"*at* 12:30:45 ({url}).")) == [
        ("section", [text("*at* 12:30:45 ("), link(url, url), text(").")])
    ]


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("*{{ x }}*", "plain > text"),
        ("{{ x }}", "snake_case_name"),
        ("{{ x }}", "see https://a.example/~b/_c"),
        ("<{{ x }}|Open>", "https://a.example/*_"),
        ("{{ x | markup }}", "*bold*"),
    ],
)
def test_no_block_is_needed_where_data_can_or_may_format_nothing_unasked(body, value):
    assert words_of(body, value).literal is None


def test_markup_lets_one_value_format_but_not_mention():
    words = words_of("{{ x | markup }} {{ x }}", "*a* <!here>", title="{{ 'T' }}")
    assert sections(words)[0][1][2:] == [text("a", "bold"), text(" <!here> *a* <!here>")]


@pytest.mark.parametrize("channel", ["console", "text", "email"])
def test_markup_changes_nothing_on_other_channels(channel):
    marked, plain = (
        render(NoticeType(channels=[channel], body=body), {"x": "*a*"})
        for body in ("{{ x | markup }}", "{{ x }}")
    )
    assert marked == plain


PIECES = [*"*_~`<>&|\n aé", "```", "&gt;", "<!here>", "https://a.example/", "x" * 1500 + " "]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@seeded
@given(texts)
def test_any_data_reads_as_typed_also_when_shortened(value):
    words = words_of("*a* {{ x }} _b_", "* " + value)
    [(_, [first, *between, last])] = sections(words)
    assert (first, last) == (text("a", "bold"), text("b", "italic"))
    assert not any("style" in element for element in between)
    shown = "".join(element["text"] for element in between)
    assert f" * {value} ".startswith(shown.removesuffix("… ") if words.shortened else shown)
    assert words.shortened or shown == f" * {value} "


@seeded
@given(st.lists(st.sampled_from([*PIECES[:-1], "{{ x }}", "<@U1>", ":a:"]), max_size=14), texts)
def test_any_template_gives_a_valid_block_or_none(pieces, value):
    words = words_of("".join(pieces) + " {{ '*' }}", value[:200])
    if words.literal and rich_text(words.body, words.literal):
        assert sections(words)


def attempt_with(body="{{ x }}", **options):
    words = words_of(body)
    return replace(attempt(words.body, **options), literal=words.literal)


def test_a_post_carries_the_block_and_the_text(slack, adapter):
    assert adapter.send(attempt_with()).kind is Kind.ACCEPTED
    [post] = slack.posts
    [block] = post.request["blocks"]
    assert post.text == CRON and block["elements"][0]["elements"] == [text(CRON)]


@pytest.mark.parametrize("body", ["<!unheard-of> {{ x }}", "```<@U1> {{ x }}```"])
def test_what_a_block_cannot_say_goes_as_plain_text(slack, adapter, body):
    adapter.send(attempt_with(body))
    assert "blocks" not in slack.posts[0].request and len(slack.calls) == 1


@pytest.mark.parametrize("code", ["invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long"])
def test_a_refused_block_costs_only_the_formatting(slack, adapter, code):
    slack.refuses_blocks = code
    one, now = attempt_with(), time.time()
    assert adapter.send(one).kind is Kind.ACCEPTED
    [post] = slack.posts
    assert post.text == CRON and "blocks" not in post.request
    assert adapter.look_up("C0OPS", [Doubt(one.id, now, now)], now, 5) == {one.id: Found(post.ts)}


@pytest.mark.parametrize("fault", [faults.Drop(stored=True), faults.Refuse("internal_error")])
def test_a_block_that_may_have_gone_is_not_followed_by_the_text(slack, adapter, fault):
    slack.fail(fault)
    assert adapter.send(attempt_with()).kind is Kind.UNKNOWN
    assert methods(slack) == ["chat.postMessage"]


def test_another_packages_adapter_gets_the_text_alone(slack, adapter):
    UntrustedAdapter(adapter).send(attempt_with())
    assert "blocks" not in slack.posts[0].request


def test_the_stand_in_refuses_a_link_that_slack_would(slack, adapter):
    adapter.send(attempt_with("<https://a.example/" + "b" * 3000 + "> {{ x }}"))
    assert len(slack.calls) == 2 and "blocks" not in slack.posts[0].request
