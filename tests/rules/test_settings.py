"""What handbell.toml may say, and how a bad setting is reported."""

import re
from importlib.resources import files
from pathlib import Path

import pytest

from channels.config import Settings, parse_settings
from notices import settings as tables
from notices.errors import SetupError
from notices.notice_type import NoticeType
from notices.validation import Strict

STARTER = (files("handbell") / "starter" / "handbell.toml").read_text()
MANUAL = Path(__file__).parents[2] / "docs" / "configuration.md"
HQ = '[channels.hq]\ntoken_env = "TOKEN"\n'
TEXT = '[channels.text]\naccount_sid = "AC1"\nauth_token_env = "TOKEN"\n'
TYPE = '[types.a]\nchannels = ["hq"]\n'


def uncommented(config):
    return re.sub(r"(?m)^# (?=\[|\w+ = )", "", config)


@pytest.mark.parametrize(
    ("config", "line"),
    [
        ("[delivery", "not valid TOML"),
        ("[deliveries]", "unknown field 'deliveries'; did you mean 'delivery'?"),
        ("[delivery]\nconcurency = 2", "delivery: unknown field 'concurency'; did you mean"),
        ("[delivery]\nconcurrency = 0", "delivery.concurrency: must be greater than or equal to 1"),
        ('[delivery]\nconcurrency = "4"', "delivery.concurrency: must be a whole number"),
        ('[delivery]\nsweep_seconds = "30s"', "delivery.sweep_seconds: must be a number"),
        ("[delivery]\nsweep_seconds = nan", "delivery.sweep_seconds: must be a finite number"),
        ("[delivery]\nlease_seconds = 15", "delivery: lease_seconds must exceed call_timeout"),
        ("[http]\nlisten = 8025", "http.listen: must be a host and a port"),
        ('[http]\npublic_url = "example.com"', "http.public_url: must be an http:// or https://"),
        ("[channels.email]", "channels.email.host: is required"),
        ("[channels.smtp]", "channels: unknown field 'smtp'; did you mean 'email'?"),
        ("[types.a]\nsubject = 'Hi'", "types.a: unknown field 'subject'; did you mean 'title'?"),
        (
            "[types.a]\nchannels = ['email']\nbody = 'Hi'\nhtml = 'mail/a.html'",
            "types.a.html: must be the HTML itself; to name a file, use html_file",
        ),
        ("[channels.teams]", "channels: remove [channels.teams]. Teams waits for the Teams"),
        ("[channels.hq]", "channels.hq.token_env: is required"),
        (HQ + 'rooms = { ops = "#ops" }', "channels.hq.rooms.ops: must be a Slack conversation"),
        (TEXT, "channels.text: needs from or messaging_service_sid"),
        (TEXT + 'sender = "+1"', "channels.text: unknown field 'sender'"),
        (TYPE, "types.a.body: is required"),
        (TYPE + 'body = "a\\n{{ b"', "types.a.body: line 2 of the template"),
        (TYPE + 'body = "{{ a | shout }}"', "types.a.body: line 1 of the template: No filter"),
        (TYPE + 'body = "a"\nbodies = { text = "b" }', "types.a: bodies.text is never used"),
        (TYPE + 'body = "a"\nbodies = { hg = "b" }', "types.a.bodies.hg: unknown channel 'hg'"),
        ('[types.a]\nchannels = []\nbody = "a"', "types.a.channels: must not be empty"),
        (
            '[types.a]\nbody = "x"\nchannels = ["sms"]',
            "types.a.channels[0]: unknown channel 'sms'; the chan",
        ),
    ],
)
def test_a_bad_setting_is_named_with_its_remedy(config, line):
    with pytest.raises(SetupError) as error:
        parse_settings(config.encode())
    assert str(error.value).startswith(f"handbell.toml: {line}")
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    "line",
    ['token_env = "xoxb-s3cret"', 'token = "s3cret"', 'token_env = "T"\nbase_url = "x:s3cret@y"'],
)
def test_a_secret_pasted_into_the_config_is_not_repeated(line):
    with pytest.raises(SetupError) as error:
        parse_settings(f"[channels.hq]\n{line}".encode())
    assert "s3cret" not in str(error.value)


@pytest.mark.parametrize("newline", ["\r\n", "\n\n"])
def test_a_bom_crlf_or_blank_lines_change_nothing(newline):
    config = uncommented(STARTER)
    saved = config.replace("\n", newline).encode("utf-8-sig")
    assert parse_settings(saved) == parse_settings(config.encode())


def test_a_template_of_several_lines_is_the_same_from_windows():
    config = TYPE + 'body = """\none\ntwo"""\n'
    assert parse_settings(config.replace("\n", "\r\n").encode()).types["a"].body == "one\ntwo"


def test_the_starters_commented_settings_work_and_show_the_true_defaults():
    settings, defaults = parse_settings(uncommented(STARTER).encode()), Settings()
    assert settings.channels.hq and settings.channels.slack and settings.channels.text
    for table in ("delivery", "http", "metrics", "people"):
        assert getattr(settings, table) == getattr(defaults, table)


def test_the_manual_names_every_setting_and_its_examples_load():
    manual = MANUAL.read_text()
    defined = [*vars(tables).values(), NoticeType]
    models = [one for one in defined if isinstance(one, type) and Strict in one.mro()]
    for model in models:
        for name, field in model.model_fields.items():
            assert re.search(rf"[`\[.]{field.alias or name}[`\].]", manual), name
    for example in re.findall(r"```toml\n(.*?)```", manual, re.DOTALL):
        parse_settings(example.encode())
