"""Two ways to run a server, with the same controls: as a child process or in a container."""

import functools
import signal
import subprocess
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import psutil
import yaml
from docker.errors import DockerException
from testcontainers.core.container import DockerContainer
from testcontainers.core.docker_client import DockerClient

from .waiting import wait_until

PATIENCE = 90


class Process:
    def __init__(
        self,
        command: Sequence[str | Path],
        directory: Path,
        stop_signal: int = signal.SIGTERM,
        **popen_options: Any,
    ) -> None:
        self._command = command
        self.directory = directory
        self._log = directory / f"{Path(command[0]).name}.log"
        self._stop_signal = stop_signal
        self._popen_options = popen_options
        self._process: subprocess.Popen[bytes] | None = None

    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self) -> None:
        if self.running():
            return
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(
                self._command,
                cwd=self.directory,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **self._popen_options,
            )

    def stop(self) -> None:
        if self._process is None or not self.running():
            return
        family = psutil.Process(self._process.pid).children(recursive=True)
        self._process.send_signal(self._stop_signal)
        try:
            self._process.wait(PATIENCE)
        finally:
            self.kill()
            _kill_all(family)

    def kill(self) -> None:
        if self._process is None or not self.running():
            return
        parent = psutil.Process(self._process.pid)
        parent.suspend()  # so that it starts no child between the listing and the killing
        _kill_all([parent, *parent.children(recursive=True)])
        self._process.wait()

    def output(self) -> str:
        return self._log.read_text(errors="replace")


class Container:
    def __init__(
        self,
        image: str,
        port: int,
        host_port: int,
        env: dict[str, str] | None = None,
        command: str | None = None,
    ) -> None:
        self._new = functools.partial(DockerContainer, image, env=env, command=command)
        # with_bind_ports() cannot name an interface, but Docker's client takes this pair as it is.
        self._ports: dict[str, Any] = {f"{port}/tcp": ("127.0.0.1", host_port)}
        self._container: DockerContainer | None = None

    def running(self) -> bool:
        if self._container is None:
            return False
        self._container.reload()
        return self._container.status == "running"

    def start(self) -> None:
        if self._container is None:
            self._container = self._new()
            self._container.ports.update(self._ports)
            self._container.start()
        elif not self.running():
            self._docker.start()

    def stop(self) -> None:
        if self.running():
            self._docker.stop(timeout=PATIENCE)

    def kill(self) -> None:
        if self.running():
            self._docker.kill()
            self._docker.wait()

    def remove(self) -> None:
        """Delete the container and its data. The next `start()` makes a new one."""
        if self._container is not None:
            self._container.stop()
            self._container = None

    def run(self, *command: str) -> tuple[int, str]:
        status, output = self._docker.exec_run(list(command))
        return status, output.decode(errors="replace")

    def output(self) -> str:
        return str(self._docker.logs().decode(errors="replace"))

    @property
    def _docker(self) -> Any:
        assert self._container is not None, "the container has not been started"
        return self._container.get_wrapped_container()


def image_of(service: str) -> str:
    """The very image that compose.yaml deploys."""
    compose = yaml.safe_load((Path(__file__).parents[2] / "compose.yaml").read_text())
    return str(compose["services"][service]["image"])


@functools.cache
def docker_answers() -> bool:
    try:
        with closing(DockerClient(timeout=5).client) as client:
            return bool(client.ping())
    except (DockerException, OSError):
        return False


def start_and_wait(runner: Process | Container, answers: Callable[[], bool], name: str) -> None:
    """Start a server and return once it answers. If it does not, say what it printed."""

    def ready() -> bool:
        if not runner.running():
            raise RuntimeError(f"{name} exited while starting:\n{runner.output()[-4000:]}")
        return answers()

    runner.start()
    try:
        wait_until(ready, PATIENCE, f"{name} to answer")
    except AssertionError as error:
        error.add_note(runner.output()[-4000:])
        raise


def not_installed(name: str) -> RuntimeError:
    return RuntimeError(f"{name} is needed but was not found; run scripts/install-test-servers")


def _kill_all(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_until(lambda: all(map(_is_dead, processes)), what="killed processes to end")


def _is_dead(process: psutil.Process) -> bool:
    try:
        # An orphan stays a zombie until init gets round to it, but holds nothing any more.
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
