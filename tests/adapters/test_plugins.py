"""The example package, built, installed and found through its entry point."""

import json
import subprocess
import sys
import zipfile

import pytest

from channels.config import Settings
from channels.conformance.provider import Provider, Reply
from channels.installed import InstalledChannels
from notices.errors import SetupError

from .support import EXAMPLE

TABLE = {"adapter": "sms-gateway", "base_url": "http://sms.invalid", "token_env": "GATEWAY_TOKEN"}


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=EXAMPLE, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder)
    return folder


@pytest.fixture(autouse=True)
def example_is_installed(packages, monkeypatch):
    monkeypatch.syspath_prepend(packages)


def install(environment=(), channel="text", **changes):
    table = {key: value for key, value in (TABLE | changes).items() if value is not None}
    settings = Settings.model_validate({"channels": {channel: table}})
    return InstalledChannels(settings, dict(environment), None).native[channel]


def test_the_example_passes_its_own_tests(packages, tmp_path):
    (tmp_path / "test_example.py").write_text((EXAMPLE / "test_sms_gateway.py").read_text())
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"],
        cwd=tmp_path,
        env={"PYTHONPATH": str(packages), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout


def test_a_worker_delivers_through_the_example(embedded, packages):
    def gateway(exchange):
        is_refused = b"refuse" in exchange.body
        (Reply(400, {"error": "opted_out"}) if is_refused else Reply(201, {"id": "m-1"}))(exchange)

    with Provider(gateway).listen() as provider:
        embedded.configure(channels={"text": None})
        embedded.configure(channels={"text": TABLE | {"base_url": f"{provider.url}/v1"}})
        to = [{"person": "u17", "phone": "+12025550143"}]
        taken, refused = embedded.queue_many(["hello", "refuse"], type="sms", to=to)
        embedded.spawn_worker(PYTHONPATH=str(packages), GATEWAY_TOKEN="gateway-secret")
        delivery = embedded.wait_for(taken, "delivered")
        assert embedded.wait_for(refused, "failed").reason == "opted_out"

    assert delivery.reference == "m-1"
    [request] = [one for one in provider.requests if b"hello" in one.body]
    assert request.target == "/v1/messages"
    assert request.headers["Authorization"] == "Bearer gateway-secret"
    assert json.loads(request.body)["tag"] == delivery.attempt.id
    assert "gateway-secret" not in embedded.logs()


@pytest.mark.parametrize("channel", ["hq", "text"])
def test_a_plugins_secret_is_needed_by_workers_alone(channel):
    adapter = install(channel=channel)
    with pytest.raises(SetupError, match=f"channels.{channel}.token_env .* export GATEWAY_TOKEN"):
        adapter.credentials()


def test_a_plugins_secret_can_come_from_a_file(tmp_path):
    (tmp_path / "token").write_text("gateway-secret\n")
    from_file = install({"GATEWAY_TOKEN_FILE": str(tmp_path / "token")})
    assert from_file.credentials() == install({"GATEWAY_TOKEN": "gateway-secret"}).credentials()


def test_a_new_secret_counts_as_new_credentials():
    old, new = (install({"GATEWAY_TOKEN": token}).credentials() for token in ("old", "new"))
    assert old != new


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"adapter": "pigeon"}, "adapter: no package provides 'pigeon'; install it"),
        ({"adapter": "sms_gateway"}, "did you mean 'sms-gateway'"),
        ({"colour": "red"}, "cannot start: .*'colour'"),
        ({"base_url": None}, "cannot start: .*'base_url'"),
        ({"token_env": "hunter-2"}, "token_env: must be the name of an environment variable"),
        ({"token_env": None, "token": "hunter-2"}, "name the token's variable with token_env"),
    ],
)
def test_a_bad_table_gets_one_line_that_names_the_cause(changes, complaint):
    with pytest.raises(SetupError, match=f"^channels.text.*{complaint}") as raised:
        install(**changes)
    assert "hunter" not in str(raised.value)


@pytest.mark.parametrize(
    ("target", "complaint"),
    [("builtins:dict", "gave no Adapter"), ("nowhere:Adapter", "No module named 'nowhere'")],
)
def test_a_broken_package_stops_start_up(target, complaint, tmp_path, monkeypatch):
    info = tmp_path / "broken-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[handbell.adapters]\nbroken = {target}\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(SetupError, match=complaint):
        install(adapter="broken")
