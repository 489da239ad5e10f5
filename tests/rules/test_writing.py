"""Each recipient's own words: their locale, their data, and what all of them may cost."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from channels import catalog
from channels.config import parse_settings
from notices.audience import audience_of
from notices.channel import Channel
from notices.decision import Wishes
from notices.errors import Refusal, SetupError
from notices.locales import nearest_first, parse_locale, parse_timezone
from notices.plan import plan
from notices.request import parse_request
from notices.routing import Route

TYPE = '[types.t]\nchannels = ["console"]\n'
GREETING = f"""{TYPE}
title = "Title"
body = "Hello"
locales.fr = {{ title = "Titre", body = "Bonjour" }}
locales.fr_ca = {{ body = "Allô" }}
locales.no = {{ body = "Hei" }}
locales.zh = {{ body = "简体" }}
locales.zh-Hant = {{ body = "繁體" }}
"""


def planned(config, to, data=None, render=catalog.render):
    settings = parse_settings(config.encode())
    request = parse_request(json.dumps({"type": "t", "to": to, "data": data}).encode())
    audience = audience_of(request, settings.types, {}, lambda *_: Route("address"))
    return plan(audience, Wishes(settings.people), 0, render)


def said(config, to, data=None, channel=Channel.CONSOLE):
    return [notice.words[channel].body for notice in planned(config, to, data).notices]


def people(*each):
    return [{"person": f"p{number}", **fields} for number, fields in enumerate(each)]


def with_body(body):
    return f"{TYPE}body = {json.dumps(body)}"


@pytest.mark.parametrize(
    ("locale", "title", "body"),
    [
        ("fr-CA", "Titre", "Allô"),
        ("fr-BE", "Titre", "Bonjour"),
        ("fr", "Titre", "Bonjour"),
        ("de", "Title", "Hello"),
        ("nb-NO", "Title", "Hei"),
        ("zh-CN", "Title", "简体"),
        ("zh-TW", "Title", "繁體"),
        (None, "Title", "Hello"),
    ],
)
def test_the_nearest_locale_wins_and_inherits_what_it_leaves_out(locale, title, body):
    [notice] = planned(GREETING, people({"locale": locale})).notices
    assert notice.words[Channel.CONSOLE][:2] == (title, body)


def test_those_with_no_locale_get_the_configs():
    config = f'[people]\nlocale = "fr"\n{GREETING}'
    assert said(config, people({}, {"locale": "en"})) == ["Bonjour", "Hello"]


def test_a_locales_html_file_is_read(tmp_path):
    (tmp_path / "fr.html").write_text("<p>Bonjour</p>")
    config = b'[types.t]\nchannels = ["email"]\nbody = "a"\nlocales.fr.html_file = "fr.html"'
    notice_type = parse_settings(config, str(tmp_path / "handbell.toml")).types["t"]
    assert notice_type.wording_in(("fr",)).html == "<p>Bonjour</p>"


@given(st.sampled_from(["pt-BR", "zh-Hant-TW", "es-419", "en-JP", "de"]), st.data())
def test_every_spelling_of_a_locale_is_one_locale(locale, data):
    spellings = [{one.upper(), one.lower()} if one != "-" else {"-", "_"} for one in locale]
    spelt = "".join(data.draw(st.sampled_from(sorted(one))) for one in spellings)
    assert parse_locale(f" {spelt} ") == locale
    assert nearest_first(locale)[-1] == locale[:2]


def test_a_zone_is_read_in_any_case():
    assert {parse_timezone(one) for one in ("america/new_york", " America/New York")} == {
        "America/New_York"
    }


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"locale": "xx"}, "to[0].locale: unknown locale 'xx'"),
        ({"locale": "en-XY"}, "to[0].locale: unknown locale 'en-XY'"),
        ({"locale": "../en"}, "to[0].locale: unknown locale '../en'"),
        ({"timezone": "Europe/Pari"}, "'Europe/Pari'; did you mean 'Europe/Paris'?"),
        ({"timezone": "localtime"}, "to[0].timezone: unknown time zone 'localtime'"),
        ({"timezone": "PST"}, "'PST'; give one such as America/Los_Angeles"),
        ({"timezone": "+01:00"}, "unknown time zone '+01:00'; give one such as"),
    ],
)
def test_an_unknown_locale_or_zone_is_refused_by_name(fields, cause):
    with pytest.raises(Refusal) as refusal:
        planned(GREETING, people(fields))
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ('[people]\nlocale = "french"', "people.locale: unknown locale 'french'"),
        ('[people]\ntimezone = "Mars"', "people.timezone: unknown time zone 'Mars'"),
        (GREETING + 'locales.xx.body = "a"', "types.t.locales: unknown locale 'xx'"),
        (GREETING + 'locales.fr-CA.body = "a"', "'fr_ca' and 'fr-CA' are one locale"),
        (GREETING + 'locales.de.body = "{{"', "types.t.locales.de.body: line 1"),
        (GREETING + 'locales.de.bodies.hq = "a"', "locales.de.bodies.hq is never used"),
        (GREETING + 'locales.de.html = "<p>"', "types.t.locales.de.html: is never used"),
    ],
)
def test_a_bad_locale_setting_stops_start_up_by_name(config, cause):
    with pytest.raises(SetupError) as error:
        parse_settings(config.encode())
    assert cause in str(error.value)


def test_a_recipients_data_is_laid_over_the_requests():
    to = people({"data": {"a": "own"}}, {}, {"data": {"b": None}})
    assert said(with_body("{{ a }}/{{ b }}"), to, {"a": 1, "b": 2}) == ["own/2", "1/2", "1/"]


def test_templates_see_the_recipient_unless_the_data_has_one():
    config = with_body("{{ recipient.id }}:{{ recipient.name }}")
    to = people({"name": "Zoë"}, {})
    assert said(config, to) == ["p0:Zoë", "p1:"]
    assert said(config, to, {"recipient": {"id": 1, "name": 2}}) == ["1:2", "1:2"]


def test_one_recipients_missing_variable_refuses_the_request_and_names_them():
    with pytest.raises(Refusal, match=r"^to\[1\]: for the person 'p1', data: lacks .*'due'"):
        said(with_body("{{ due }}"), people({"data": {"due": 1}}, {}, {"data": {"due": 2}}))
    with pytest.raises(Refusal, match=r"^data: lacks"):
        said(with_body("{{ due }}"), people({}, {}))


def test_one_who_is_listed_twice_cannot_be_given_two_sets_of_data():
    first, bare = {"person": "p", "data": {"a": 1}}, {"person": "p"}
    assert said(with_body("{{ a }}"), [bare, first, first]) == ["1"]
    with pytest.raises(Refusal, match=r"to\[2\].data: differs from what an earlier entry"):
        said(with_body("{{ a }}"), [first, bare, {"person": "p", "data": {"a": 2}}])


def test_recipients_whose_words_cannot_differ_share_one_rendering():
    renderings = []

    def counting(draft, channel):
        renderings.append(channel)
        return catalog.render(draft, channel)

    unused = [{"locale": "de", "timezone": "Asia/Tokyo"}, {"data": {"other": 1}}, {"name": "Zoë"}]
    planned(with_body("{{ a }}"), people(*unused * 300), {"a": 1}, counting)
    assert renderings == [Channel.CONSOLE]


@pytest.mark.parametrize(
    ("body", "data"),
    [
        (
            "{% for f in files %}{{ job }}{% endfor %}",
            {"job": "x" * 400_000, "files": [0] * 99_000},
        ),
        ("{{ files | join(job) }}", {"job": "x" * 30_000, "files": ["f"] * 20_000}),
    ],
)
def test_a_thousand_recipients_share_one_budget(body, data):
    to = people(*({"data": {"n": n}} for n in range(1000)))
    with pytest.raises(Refusal, match="past the limit"):
        said(with_body("{{ n }}" + body), to, data)


def test_one_requests_distinct_words_are_limited():
    config = '[types.t]\nchannels = ["email"]\ntitle = "a"\nbody = "{{ n }} {{ text }}"'
    to = people(*({"data": {"n": n}} for n in range(80)))
    with pytest.raises(Refusal, match="past the limit of 32 MiB"):
        planned(config, to, {"text": "x" * 500_000})
    alike = people(*[{"data": {"n": 1}}] * 80)
    assert len(set(said(config, alike, {"text": "x" * 500_000}, Channel.EMAIL))) == 1
