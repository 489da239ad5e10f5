"""A throw-away PostgreSQL, by default as durable as a real one."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psycopg2

from .runners import Container, Process, docker_answers, image_of, not_installed, start_and_wait
from .waiting import free_port

USER = "handbell"
SETTINGS = ["-c", "max_connections=300"]
NEVER_SYNCING = ["-c", "fsync=off", "-c", "full_page_writes=off"]


class Postgres:
    """Any password is accepted, so it suits nothing but tests."""

    def __init__(self, runner: Process | Container, port: int) -> None:
        self.port = port
        self._runner = runner

    def new_database(self, name: str = "", template: str = "template1") -> str:
        name = name or f"test_{uuid.uuid4().hex[:12]}"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self._url(name)

    def drop_database(self, url: str) -> None:
        self._execute(f'DROP DATABASE IF EXISTS "{urlsplit(url).path[1:]}" WITH (FORCE)')

    def start(self) -> None:
        start_and_wait(self._runner, self._answers, "PostgreSQL")

    def stop(self) -> None:
        self._runner.stop()

    def kill(self) -> None:
        """SIGKILL the postmaster and every backend."""
        self._runner.kill()

    def become_a_standby(self) -> None:
        """A real hot standby, though of no primary: it keeps what it has now."""
        self._execute("COPY (SELECT 1) TO PROGRAM 'cat > standby.signal'")
        self.stop()
        self.start()

    def dump(self, url: str) -> str:
        """Runs pg_dump, and returns the dump's name on the server."""
        name = f"{uuid.uuid4().hex}.dump"
        self._run_tool("pg_dump", url, "--format=custom", f"--file={name}")
        return name

    def restore(self, url: str, dump: str) -> None:
        self._run_tool("pg_restore", url, "--clean", "--if-exists", "--single-transaction", dump)

    def _run_tool(self, tool: str, url: str, *options: str) -> None:
        arguments = [f"--username={USER}", f"--dbname={urlsplit(url).path[1:]}", *options]
        if isinstance(self._runner, Container):
            status, output = self._runner.run(tool, *arguments)
            assert status == 0, output
        else:
            command = [_find_binaries() / tool, "--host=127.0.0.1", f"--port={self.port}"]
            subprocess.run([*command, *arguments], cwd=self._runner.directory, check=True)

    def _url(self, database: str) -> str:
        return f"postgresql://{USER}@127.0.0.1:{self.port}/{database}"

    def _execute(self, statement: str) -> None:
        with closing(psycopg2.connect(self._url("postgres"), connect_timeout=10)) as connection:
            connection.autocommit = True
            connection.cursor().execute(statement)

    def _answers(self) -> bool:
        try:
            self._execute("SELECT 1")
        except psycopg2.OperationalError:
            return False
        return True


@contextmanager
def start_postgres(durable: bool = True) -> Iterator[Postgres]:
    port = free_port()
    settings = SETTINGS if durable else SETTINGS + NEVER_SYNCING
    run = _in_container if docker_answers() else _installed
    with run(port, settings) as runner:
        server = Postgres(runner, port)
        server.start()
        yield server


@contextmanager
def _in_container(port: int, settings: list[str]) -> Iterator[Container]:
    env = {
        "POSTGRES_USER": USER,
        "POSTGRES_HOST_AUTH_METHOD": "trust",
        "POSTGRES_INITDB_ARGS": "--encoding=UTF8 --locale=C",
    }
    container = Container(image_of("postgres"), 5432, port, env, " ".join(["postgres", *settings]))
    try:
        yield container
    finally:
        container.remove()


@contextmanager
def _installed(port: int, settings: list[str]) -> Iterator[Process]:
    binaries = _find_binaries()
    with tempfile.TemporaryDirectory(prefix="handbell-postgres-") as name:
        directory = Path(name)
        account = hand_over(directory)
        initdb = [binaries / "initdb", "-D", "data", "-U", USER, "-A", "trust", "-E", "UTF8"]
        subprocess.run(
            [*initdb, "--locale=C", "--no-sync"],
            cwd=directory,
            stdout=subprocess.DEVNULL,
            check=True,
            **account,
        )
        command = [
            *(binaries / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(port), *settings),
            *("-c", "unix_socket_directories="),
            *("-c", "dynamic_shared_memory_type=mmap"),  # a kill leaves nothing in /dev/shm
        ]
        # SIGINT is the shutdown that does not wait for clients to leave.
        process = Process(command, directory, signal.SIGINT, **account)
        try:
            yield process
        finally:
            process.stop()


def _find_binaries() -> Path:
    if packaged := list(Path("/usr/lib/postgresql").glob("*/bin/initdb")):
        return max(packaged, key=lambda initdb: float(initdb.parts[-3])).parent
    if on_path := shutil.which("initdb"):
        return Path(on_path).resolve().parent
    raise not_installed("PostgreSQL, or a Docker engine,")


def hand_over(directory: Path) -> dict[str, Any]:
    """PostgreSQL will not run as root. Returns the Popen options for whoever runs it."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    os.chown(directory, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
