"""`send --dry-run`, `--data`, `submit --dry-run` and `check --offline`."""

import json
import shutil

import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st

from channels.config import parse_settings
from handbell import config_advice
from handbell.cli.data import data_as_json

from ..support.site import request
from ..support.waiting import free_port
from .support import ANN, NOTHING, only_line, stored

NO_SECRETS = dict.fromkeys(("SLACK_BOT_TOKEN", "TWILIO_AUTH_TOKEN", "HANDBELL_ENCRYPTION_KEY"), "")
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text("a:=\"'\\{},é\n"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab"), inner, max_size=3),
    max_leaves=5,
)


@given(value=JSON_VALUES, text=st.text())
def test_any_value_and_any_text_arrive_as_given(value, text):
    typed = [f"a:={json.dumps(value)}", f"b={text}"]
    assert json.loads(data_as_json(typed)) == {"a": value, "b": text}


def test_a_number_keeps_its_spelling():
    assert data_as_json(["price:=1.50", "all:=[1e3]"]) == '{"price": 1.50, "all": [1e3]}'


@pytest.mark.parametrize("typed", ["a:=", "a:=no", 'a:=1,"b":2', "a:=NaN", ":=1", "a=1 a:=2", "a"])
def test_bad_data_names_the_option(typed):
    with pytest.raises(typer.BadParameter) as refused:
        data_as_json(typed.split())
    assert "--data" in refused.value.format_message()


def test_a_dry_run_shows_a_readers_words_in_full_and_writes_the_html(embedded):
    french = {"body": "{% if overdue %}En retard{% else %}À jour{% endif %}\n{{ text }}"}
    embedded.configure(types={"personal": {"locales": {"fr": french}}})
    ann = ("send", "personal", "--person", "ann", "--phone", ANN["phone"], "--locale", "fr_CA")
    command = (*ann, "--data", "overdue:=false", "--data", "text=<b>\u202e", "--html", "mail.html")
    shown = embedded.cli(*command, "--email", "ann@example.test", "--dry-run").stdout
    assert shown.count("| À jour\n") == 4 and "| <b>" in shown and "\u202e" not in shown
    assert "1 segment; À (U+00C0) forces UCS-2" in shown
    assert "À jour<br>&lt;b&gt;" in (embedded.folder / "mail.html").read_text()
    assert "--email" in only_line(embedded.cli(*command, "--dry-run", exit=1))
    assert "--dry-run" in embedded.cli(*command, exit=2).stderr
    assert "'Mars'" in only_line(embedded.cli(*ann, "--timezone", "Mars", exit=1))
    assert stored(embedded) == NOTHING


def test_show_gives_a_texts_segments(embedded):
    id = embedded.queue("a" * 161, type="sms", to=[ANN])
    assert "  2 segments" in embedded.cli("show", id).stdout


def test_a_bad_choice_is_refused_in_plain_words(embedded):
    assert "'--channel': 'sms' is not" in embedded.cli("list", "--channel", "sms", exit=2).stderr


def test_a_file_is_tried_offline_and_its_faults_are_those_that_submit_finds(embedded):
    lines = [
        request(key="k"),
        request(key="k"),
        request("other", key="k"),
        request(data={}),
        request(tenant="acme "),
        request(type="personal", to=[{"person": "ann", "slack_user": "U0ANN"}]),
    ]
    file = "\n".join([*map(json.dumps, lines), "{"])
    faults = embedded.cli("submit", "-", stdin=file, exit=1).stderr
    shutil.rmtree(embedded.folder / ".handbell")

    tried = embedded.cli("submit", "-", "--dry-run", stdin=file, exit=1, **NO_SECRETS)
    assert tried.stderr.splitlines() == [one for one in faults.splitlines() if ": line " in one]
    assert "text unknown, slack unknown" in tried.stdout
    assert "3 would be accepted, 4 refused" in tried.stdout
    assert not (embedded.folder / ".handbell").exists()

    away = {"HANDBELL_DATABASE_URL": f"postgresql://127.0.0.1:{free_port()}/handbell"}
    [one] = embedded.json("submit", "-", "--dry-run", stdin=json.dumps(lines[-1]), **away)
    [notice] = one["notices"]
    assert (one["line"], notice["channels"]["slack"]["resolution"]) == (1, "unknown")
    assert notice["deliveries"][0]["body"] == "hello"


def test_an_offline_check_needs_the_config_and_nothing_else(embedded):
    shutil.rmtree(embedded.folder / ".handbell")
    away = {"HANDBELL_DATABASE_URL_FILE": "missing", "HANDBELL_BROKER_URL": "nonsense"}
    found = embedded.json("check", "--offline", **NO_SECRETS, **away)
    assert [one["level"] for one in found] == ["warning", "ok", "ok"]
    assert "until you add [channels.email]" in found[0]["message"]
    assert not (embedded.folder / ".handbell").exists()
    (embedded.folder / "handbell.toml").unlink()
    refused = embedded.cli("check", "--offline", exit=1, HANDBELL_CONFIG="")
    assert "no handbell.toml" in only_line(refused)


def test_a_locale_is_warned_of_what_it_inherits_in_another_language():
    config = b"""
        [types.due]
        channels = ["email", "text"]
        body = "Due"
        bodies.text = "Due!"
        html = "<p>Due</p>"
        locales.de = { body = "Bald" }
        locales.es = { title = "Pronto" }
        locales.fr = { body = "Vite", bodies.text = "Vite !", html = "<p>Vite</p>" }
        locales.fr-CA = { body = "Vite, vite" }
    """
    missing, inherited = config_advice.warnings(parse_settings(config))
    assert missing.endswith("[channels.email], [channels.text]")
    assert "types.due.locales.de has its own body, but inherits bodies.text and html" in inherited


def test_a_template_that_can_never_render_is_warned_of():
    config = b"""
        [types.due]
        channels = ["console"]
        title = "{{ a | date('%Y') }} {{ a | date('long') }} {{ a | money }}"
        body = "{% macro m() %}{% endmacro %}{{ m() }} {{ now() }}"
        locales.de = { body = "{{ a.items() }}" }
    """
    assert [one[:48] for one in config_advice.warnings(parse_settings(config))] == [
        "types.due.title will fail: give the style short,",
        "types.due.title will fail: money needs a currenc",
        "types.due.body will fail: there is no function n",
        "types.due.locales.de.body will fail: for `a.item",
        "types.due.locales.de has its own body, but inher",
    ]
