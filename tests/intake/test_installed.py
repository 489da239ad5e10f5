"""The built wheel, installed where the checkout cannot be imported."""

import json
import signal
import subprocess
import sys
import sysconfig
import venv
from contextlib import closing
from pathlib import Path

import psutil
import psycopg2
import pytest

from storage.engine import database, schema

from ..support.site import request
from ..support.waiting import wait_until
from .support import wait_until_blocked

CHECKOUT = Path(__file__).parents[2]
PACKAGES = ("notices", "storage", "channels", "reconcile", "actors", "handbell")
# The kernel kills this process when SQLite's log reaches that size, in mid-schema.
MIGRATE_UNTIL_KILLED = """
import resource, signal
from handbell.cli import main
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
main()
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An environment with the wheel in it. It borrows our dependencies, so needs no network."""
    folder = tmp_path_factory.mktemp("installed")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=CHECKOUT)
    [wheel] = folder.glob("*.whl")
    prefix = folder / "venv"
    venv.create(prefix, symlinks=True)
    pip = (sys.executable, "-m", "pip", "--isolated", "--python", prefix / "bin" / "python")
    run(*pip, "install", "--no-index", "--no-deps", wheel, cwd=folder)
    (library(prefix) / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return prefix


def library(prefix):
    return next(prefix.glob("lib/python*/site-packages"))


def handbell(prefix, site, *arguments, **options):
    command = prefix / "bin" / "handbell"
    return run(command, *arguments, env=site.environment, cwd=site.folder, **options)


def test_the_wheel_holds_every_file_of_the_packages_and_is_what_gets_imported(prefix):
    def contents(root):
        paths = (path for package in PACKAGES for path in (root / package).rglob("[!.]*.*"))
        return {str(path.relative_to(root)) for path in paths if path.suffix != ".pyc"}

    installed = contents(library(prefix))
    assert {"storage/migrations/0001_initial.py", "handbell/starter/handbell.toml"} < installed
    assert installed == contents(CHECKOUT)
    assert not (library(prefix) / "tests").exists()
    code = "import storage; print(storage.__file__)"
    assert Path(run(prefix / "bin" / "python", "-c", code, cwd=prefix)).is_relative_to(prefix)


def test_run_delivers_what_submit_stored_in_a_database_that_it_made_unasked(prefix, embedded):
    folder = embedded.folder / "elsewhere"
    folder.mkdir()
    embedded.environment["HANDBELL_CONFIG"] = str(folder / "handbell.toml")
    handbell(prefix, embedded, "init")
    (embedded.folder / "handbell.toml").replace(folder / "handbell.toml")

    result = handbell(prefix, embedded, "submit", "-", "--json", input=json.dumps(request("hi")))
    worker = embedded.spawn(prefix / "bin" / "handbell", "run")
    database.open_database(f"sqlite:///{folder}/.handbell/handbell.db")
    embedded.wait_for(json.loads(result)["notices"][0]["deliveries"][0]["id"], "delivered")
    worker.terminate()
    assert worker.wait(30) == 0
    assert embedded.texts() == ["hi"]


def kill_a_migration_of_sqlite(prefix, site):
    command = (prefix / "bin" / "python", "-Bc", MIGRATE_UNTIL_KILLED, "migrate")
    done = subprocess.run(command, env=site.environment, cwd=site.folder)
    assert done.returncode == -signal.SIGXFSZ


def kill_a_migration_of_postgres(prefix, site):
    with closing(psycopg2.connect(site.environment["HANDBELL_DATABASE_URL"])) as rival:
        rival.cursor().execute("CREATE TABLE marks ()")  # Uncommitted: it stalls at this table.
        process = site.spawn(prefix / "bin" / "handbell", "migrate", ready=None)
        wait_until_blocked(1)
        site.kill(process)


def has_opened_the_lock(process):
    return any(file.path.endswith(".db.lock") for file in psutil.Process(process.pid).open_files())


@pytest.mark.parametrize("engine", ["sqlite", "postgres"])
def test_a_migration_killed_midway_then_started_twice_completes_once(
    prefix, embedded, engine, request
):
    if engine == "sqlite":
        url, kill = f"sqlite:///{embedded.folder}/fresh.db", kill_a_migration_of_sqlite
    else:
        url, kill = request.getfixturevalue("postgres").new_database(), kill_a_migration_of_postgres
    embedded.environment["HANDBELL_DATABASE_URL"] = url
    database.open_database(url)
    kill(prefix, embedded)
    with database.connected():
        assert database.proxy.get_tables() == ["schema_migration"]

    command = (prefix / "bin" / "handbell", "migrate", "--json")
    with schema._one_at_a_time():  # Both are under way before either can begin.
        twice = [embedded.spawn(*command, ready=None) for _ in range(2)]
        if engine == "sqlite":
            wait_until(lambda: all(map(has_opened_the_lock, twice)))
        else:
            wait_until_blocked(2)
    assert [process.wait(60) for process in twice] == [0, 0], embedded.logs()
    applied = sorted(json.loads(process.log.read_text())["applied"] for process in twice)
    assert applied == [[], sorted(path.stem for path in schema.MIGRATIONS.glob("0*.py"))]
    assert embedded.delivery(embedded.queue()).status == "queued"
