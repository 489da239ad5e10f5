"""`init` and `migrate`, and how every process stops on a bad setting."""

import json
import shlex
from importlib.metadata import version

import pytest

from ..support.waiting import free_port
from .support import only_line


def test_init_writes_a_config_with_which_its_suggested_command_works(embedded):
    config = embedded.folder / "handbell.toml"
    config.unlink()
    unset = {"HANDBELL_CONFIG": ""}
    refused = embedded.cli("send", "job_failed", "--person", "me", exit=1, **unset)
    assert "handbell init" in only_line(refused)

    _, *suggested = shlex.split(embedded.cli("init", **unset).stdout.splitlines()[-1])
    assert "console  delivered" in embedded.cli(*suggested, **unset).stdout
    manifest = json.loads((embedded.folder / "slack-app-manifest.json").read_text())
    assert {"chat:write", "channels:history"} <= set(manifest["oauth_config"]["scopes"]["bot"])


def test_init_never_overwrites_a_config(embedded):
    config = embedded.folder / "handbell.toml"
    before = config.read_text()
    assert "already exists" in only_line(embedded.cli("init", exit=1))
    assert config.read_text() == before


def test_postgresql_is_migrated_only_when_asked(embedded, postgres):
    fresh = {"HANDBELL_DATABASE_URL": postgres.new_database()}
    assert "run `handbell migrate`" in only_line(embedded.cli("list", exit=1, **fresh))
    assert embedded.cli("migrate", **fresh).stdout.startswith("Applied 0001_initial")
    assert embedded.json("migrate", **fresh) == [{"applied": []}]


@pytest.mark.parametrize(
    ("variable", "value", "named"),
    [
        ("HANDBELL_CONFIG", "gone.toml", "cannot read gone.toml"),
        ("HANDBELL_DATABASE_URL", "mysql://me:s3cret@127.0.0.1/db", "postgresql://"),
        ("HANDBELL_DATABASE_URL", "postgres://me:s3cret@127.0.0.1:{port}/db", "refused"),
        ("HANDBELL_BROKER_URL", "redis://:s3cret@127.0.0.1", "amqp://"),
        ("HANDBELL_LOG_LEVEL", "loud", "debug, info"),
        ("SLACK_BOT_TOKEN", "", "export"),
    ],
)
def test_a_bad_environment_stops_a_worker_with_one_line(embedded, variable, value, named):
    line = only_line(embedded.cli("run", exit=1, **{variable: value.format(port=free_port())}))
    assert variable in line and named in line
    assert "s3cret" not in line


@pytest.mark.parametrize("fault", ["setting", "secret", "schema"])
def test_under_dramatiq_two_processes_give_one_line_between_them(embedded, postgres, fault):
    environment, named = {"SLACK_BOT_TOKEN": ""}, "export SLACK_BOT_TOKEN"
    if fault == "setting":
        config = embedded.folder / "bad.toml"
        config.write_text("[delivery]\nconcurency = 2\n")
        environment, named = {"HANDBELL_CONFIG": str(config)}, "did you mean 'concurrency'?"
    elif fault == "schema":
        environment, named = {"HANDBELL_DATABASE_URL": postgres.new_database()}, "handbell migrate"
    process = embedded.spawn("dramatiq", "actors", "-p", 2, ready=None, **environment)
    assert process.wait(60) != 0
    output = process.log.read_text()
    assert output.count(named) == 1, output
    assert "Traceback" not in output


def test_a_command_in_a_folder_with_no_config_warns_that_its_database_is_another(embedded):
    assert not embedded.cli("pause", HANDBELL_CONFIG="").stderr
    (embedded.folder / "handbell.toml").unlink()
    assert "no handbell.toml here" in embedded.cli("pause", HANDBELL_CONFIG="").stderr


def test_the_version_and_the_help_need_no_config(embedded):
    missing = {"HANDBELL_CONFIG": "gone.toml"}
    assert embedded.cli("--version", **missing).stdout == f"handbell {version('handbell')}\n"
    assert "--dry-run" in embedded.cli("send", "-h", **missing).stdout
