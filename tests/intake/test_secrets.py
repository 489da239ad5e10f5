"""Secrets in variables and in files, as editors and orchestrators really write them."""

import os
import tempfile
from codecs import BOM_UTF8
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.service import load_service
from notices.errors import SetupError
from notices.secret import Secret

from ..support.site import HQ_TOKEN

SECRET = "xoxb-hunter2"
SPACE = st.text(" \t\r\n", max_size=4)


def in_files(site, *names):
    """Moves these variables into files, such as Notepad saves."""
    for name in names:
        file = site.folder / name.lower()
        file.write_bytes(BOM_UTF8 + site.environment.pop(name).encode() + b"\r\n")
        site.environment[f"{name}_FILE"] = f"{file}\n"


def token(**environment):
    return Secret("token_env", "TOKEN", {name: str(one) for name, one in environment.items()})


def test_every_secret_can_come_from_a_file(servers):
    in_files(servers, "HANDBELL_DATABASE_URL", "HANDBELL_BROKER_URL", "HANDBELL_ENCRYPTION_KEY")
    in_files(servers, "SLACK_BOT_TOKEN", "TWILIO_AUTH_TOKEN")
    servers.service.workspaces.put("acme", "xoxb-acme", {"ops": "C0THEIRS"})
    servers.queue()
    servers.queue(type="chat", tenant="acme")
    servers.queue(type="sms", to=[{"person": "u1", "phone": "+12025550143"}])
    worker = servers.spawn_worker()
    servers.wait_until_settled()
    assert {post.token for post in servers.slack.posts} == {HQ_TOKEN, "xoxb-acme"}
    assert len(servers.twilio.messages) == 1

    (servers.folder / "slack_bot_token").write_text("xoxb-next")
    servers.wait_for(servers.queue(), "delivered")
    assert servers.slack.posts[-1].token == HQ_TOKEN
    servers.kill(worker)
    servers.spawn_worker()
    servers.wait_for(servers.queue(), "delivered")
    assert servers.slack.posts[-1].token == "xoxb-next"


def test_space_around_any_variable_is_ignored(servers):
    given = servers.environment | {"HANDBELL_LOG_LEVEL": "debug"}
    ours = [name for name in given if name.startswith("HANDBELL_") or name.endswith("_TOKEN")]
    for padded in ("{}\n", " {} \r\n"):
        findings = servers.json("check", **{name: padded.format(given[name]) for name in ours})
        messages = {finding["subject"]: finding["message"] for finding in findings}
        assert messages["database"].startswith("PostgreSQL")
        assert messages["broker"].startswith("RabbitMQ")


@given(st.booleans(), SPACE, st.text(st.characters(categories=["L", "N", "P"]), min_size=1), SPACE)
def test_a_file_gives_what_a_variable_would(has_mark, before, value, after):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "token"
        file.write_bytes(BOM_UTF8 * has_mark + (before + value + after).encode())
        assert token(TOKEN_FILE=file, TOKEN=before).read() == value
    assert token(TOKEN=before + value + after, TOKEN_FILE=after).read() == value


def test_a_file_is_opened_once_whether_or_not_that_works(tmp_path):
    file = tmp_path / "token"
    too_early, in_time = token(TOKEN_FILE=file), token(TOKEN_FILE=file)
    with pytest.raises(SetupError):
        too_early.read()
    file.write_text(SECRET)
    assert in_time.read() == SECRET
    with pytest.raises(SetupError):
        too_early.read()
    file.unlink()
    assert in_time.token() == SECRET
    assert SECRET not in repr(in_time)


@pytest.mark.parametrize(
    "name", ["SLACK_BOT_TOKEN", "HANDBELL_DATABASE_URL", "HANDBELL_BROKER_URL"]
)
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot be read: No such file"),
        (b"", "is empty"),
        (BOM_UTF8 + b"\r\n", "is empty"),
        (SECRET.encode("utf-16"), "is not UTF-8"),
        (SECRET.encode("utf-16-le"), "is not UTF-8"),
        (SECRET.encode() * 10_000, "is over 64 KiB"),
        (f"amqp://{SECRET}\n# the old one".encode(), "odd character|more than one line"),
    ],
    ids=["missing", "empty", "blank", "UTF-16", "unmarked UTF-16", "huge", "two lines"],
)
def test_a_bad_file_is_named_with_its_cause(embedded, name, content, cause):
    file = embedded.folder / SECRET  # People paste the secret where the path belongs.
    if content is not None:
        file.write_bytes(content)
    environment = embedded.environment | {name: "", f"{name}_FILE": str(file)}
    with pytest.raises(SetupError, match=f"{name}_FILE.*({cause})") as raised:
        load_service(environment).require_secrets()
    assert SECRET not in str(raised.value)


def test_a_variable_that_is_not_text_is_named():
    with pytest.raises(SetupError, match="TOKEN is not UTF-8"):
        token(TOKEN=os.fsdecode(b"caf\xe9")).read()


def test_a_variable_and_its_file_together_stop_only_what_needs_the_secret(embedded):
    both = {"SLACK_BOT_TOKEN_FILE": "token"}
    [line] = embedded.cli("reconcile", exit=1, **both).stderr.splitlines()
    assert line == "handbell: SLACK_BOT_TOKEN and SLACK_BOT_TOKEN_FILE are both set; unset one"
    embedded.cli("send", "alert", "--room", "ops", "--data", "text=hello", **both)
