"""The client's own wheel, in an environment that has nothing else but httpx."""

import sys
import venv
import zipfile
from importlib.metadata import distribution

import pytest
from packaging.requirements import Requirement

from storage.access import keys

from ..intake.test_installed import library, run
from ..support.relay import Relay
from ..support.waiting import wait_until
from .support import CLIENT

SEND_200 = """
import importlib.util, sys
from handbell_client import Handbell

assert importlib.util.find_spec("handbell") is None
with Handbell(sys.argv[1], sys.argv[2], retry_seconds=90, trust_env=False) as handbell:
    for number in range(1, 201):
        result = handbell.send("alert", to=[{"room": "ops"}], data={"text": f"message {number}"})
        print(result["id"])
"""


def files_of(name):
    """The top-level files and folders of an installed package, and of those that it needs."""
    package = distribution(name)
    tops = {file.parts[0] for file in package.files} - {"..", "__pycache__"}
    found = {package.locate_file(top) for top in tops}
    for needed in map(Requirement, package.requires or ()):
        if not needed.marker or needed.marker.evaluate({"extra": ""}):
            found |= files_of(needed.name)
    return found


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=CLIENT)
    return next(folder.glob("*.whl"))


@pytest.fixture
def python(wheel, tmp_path):
    """With no index to ask, pip fails if the wheel needs more than httpx."""
    prefix = tmp_path / "venv"
    venv.create(prefix, symlinks=True)
    for path in files_of("httpx"):
        (library(prefix) / path.name).symlink_to(path)
    python = prefix / "bin" / "python"
    run(
        sys.executable,
        "-m",
        "pip",
        "--isolated",
        "--python",
        python,
        "install",
        "--no-index",
        wheel,
    )
    return python


def test_the_wheel_is_typed_and_takes_one_top_level_name(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert "handbell_client/py.typed" in names
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {
        "handbell_client"
    }


def test_200_requests_across_a_killed_server_each_arrive_once(python, embedded):
    def stored():
        return [id for (id,) in embedded.sql("SELECT id FROM requests")]

    server = embedded.spawn("handbell", "serve", ready="serving HTTP")
    with Relay(embedded.http_url) as relay:
        # The worst moment to die: the request is stored, and its answer has not arrived.
        relay.silence_after(b"message 100")
        command = (python, "-I", "-c", SEND_200, relay.url, keys.create("acme")[1])
        sender = embedded.spawn(*command, ready=None)
        wait_until(lambda: len(stored()) == 100 or sender.poll() is not None, 60)
        assert sender.poll() is None, sender.log.read_text()
        embedded.kill(server)
        relay.cut()
        embedded.spawn("handbell", "serve", ready="serving HTTP")
        assert sender.wait(90) == 0, sender.log.read_text()

    assert sorted(sender.log.read_text().split()) == sorted(stored())
    with embedded.worker():
        embedded.wait_until_settled()
    assert sorted(embedded.texts()) == sorted(f"message {number}" for number in range(1, 201))
