"""A throw-away RabbitMQ, with a virtual host for each test."""

import os
import shutil
import socket
import subprocess
import tempfile
import threading
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from .runners import (
    PATIENCE,
    Container,
    Process,
    docker_answers,
    image_of,
    not_installed,
    start_and_wait,
)
from .waiting import free_port

VHOSTS_A_BATCH = 10
PACKAGED_SCRIPTS = "/usr/lib/rabbitmq/bin"  # those in /usr/sbin switch to the system's account
ON_LOOPBACK = "-kernel inet_dist_use_interface {127,0,0,1}"
# Schedulers that spin take the cores from the code under test, and crawl on a busy machine.
ONE_CALM_SCHEDULER = "+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none"


class _InstalledNode(Process):
    """A node that shares nothing with the system's: its own files, ports and port mapper."""

    def __init__(self, directory: Path, port: int) -> None:
        self._scripts = Path(_find("rabbitmq-server")).parent
        self._name = f"test{port}@localhost"
        self._data = directory / "data"
        mapper_port, node_port, ctl_port = free_port(), free_port(), free_port()
        (directory / "rabbitmq.conf").write_text(
            f"listeners.tcp.1 = 127.0.0.1:{port}\ndistribution.listener.interface = 127.0.0.1\n"
        )
        (directory / "empty.config").write_text("[].\n")
        (directory / "plugins").write_text("[].\n")
        (directory / "env.conf").touch()
        self._env = {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HOME": str(directory),
            "ERL_EPMD_PORT": str(mapper_port),
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "RABBITMQ_NODENAME": self._name,
            "RABBITMQ_DIST_PORT": str(node_port),
            "RABBITMQ_CONF_ENV_FILE": str(directory / "env.conf"),
            "RABBITMQ_CONFIG_FILE": str(directory / "rabbitmq.conf"),
            "RABBITMQ_ADVANCED_CONFIG_FILE": str(directory / "empty.config"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(directory / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(self._data),
            "RABBITMQ_LOG_BASE": str(directory / "log"),
            "RABBITMQ_SCHEDULER_BIND_TYPE": "u",  # Or every node would run on the first core.
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": f"{ONE_CALM_SCHEDULER} -start_epmd false",
            "RABBITMQ_CTL_ERL_ARGS": f"{ON_LOOPBACK} {ONE_CALM_SCHEDULER} -start_epmd false",
            "RABBITMQ_CTL_DIST_PORT_MIN": str(ctl_port),
            "RABBITMQ_CTL_DIST_PORT_MAX": str(ctl_port),
        }
        # Left to Erlang, the port mapper would be a daemon that outlives the node.
        self._mapper = Process(
            [_find("epmd"), "-address", "127.0.0.1", "-port", str(mapper_port)], directory
        )
        flags = (
            f"{ON_LOOPBACK} -kernel inet_dist_listen_min {node_port}"
            f" -kernel inet_dist_listen_max {node_port + 1}"
        )
        command = [self._scripts / "rabbitmq-server"]
        super().__init__(command, directory, env={**self._env, "ERL_AFLAGS": flags})

    def start(self) -> None:
        self._mapper.start()
        super().start()

    def remove(self) -> None:
        self.kill()
        self._mapper.kill()
        shutil.rmtree(self._data, ignore_errors=True)

    def run(self, script: str, *arguments: str) -> tuple[int, str]:
        result = subprocess.run(
            [self._scripts / script, "-n", self._name, *arguments],
            env=self._env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=PATIENCE,
            check=False,
        )
        return result.returncode, result.stdout


class RabbitMQ:
    def __init__(self, node: _InstalledNode | Container, port: int) -> None:
        self.port = port
        self.url = self._url("%2F")
        self._node = node
        self._spare_vhosts: list[str] = []
        self._dropped_vhosts: list[str] = []
        self._ctl_lock = threading.Lock()

    def new_vhost(self) -> str:
        if not self._spare_vhosts:
            self._renew_vhosts()
        return self._url(self._spare_vhosts.pop())

    def drop_vhost(self, url: str) -> None:
        """Have it deleted when the next batch is made. Fewer virtual hosts restart faster."""
        self._dropped_vhosts.append(urlsplit(url).path[1:])

    def start(self, empty: bool = False) -> None:
        """With `empty`, come back as a broker that has lost its disk."""
        if empty:
            self._node.remove()
            self._spare_vhosts.clear()
            self._dropped_vhosts.clear()
        start_and_wait(self._node, self._answers, "RabbitMQ")

    def stop(self) -> None:
        self._node.stop()

    def kill(self) -> None:
        self._node.kill()

    def ctl(self, *arguments: str) -> str:
        """Run rabbitmqctl and return what it printed."""
        with self._ctl_lock:  # it has a single port to listen on
            status, output = self._node.run("rabbitmqctl", *arguments)
        if status != 0:
            raise RuntimeError(f"rabbitmqctl {arguments[0]} failed:\n{output}")
        return output

    @contextmanager
    def alarm(self) -> Iterator[None]:
        """A memory alarm, which blocks the publishers of every virtual host."""
        self.ctl("set_vm_memory_high_watermark", "0.000001")
        try:
            yield
        finally:
            self.ctl("set_vm_memory_high_watermark", "0.4")

    def _url(self, vhost: str) -> str:
        return f"amqp://guest:guest@127.0.0.1:{self.port}/{vhost}"

    def _renew_vhosts(self) -> None:
        # Starting rabbitmqctl is the slow part, so one call does a whole batch.
        names = [f"test_{uuid.uuid4().hex[:12]}" for _ in range(VHOSTS_A_BATCH)]
        self.ctl(
            "eval",
            f"""
            User = <<"guest">>, All = <<".*">>,
            [catch rabbit_vhost:delete(Old, User) || Old <- {_erlang_list(self._dropped_vhosts)}],
            [begin
                ok = rabbit_vhost:add(New, User),
                ok = rabbit_auth_backend_internal:set_permissions(User, New, All, All, All, User)
            end || New <- {_erlang_list(names)}],
            disk_log:sync(latest_log).
            """,  # without the sync, a kill soon afterwards loses the new virtual hosts
        )
        self._dropped_vhosts.clear()
        self._spare_vhosts = names

    def _answers(self) -> bool:
        # A bare greeting, because a client library logs every failed attempt at length.
        try:
            with socket.create_connection(("127.0.0.1", self.port), timeout=5) as connection:
                connection.sendall(b"AMQP\x00\x00\x09\x01")
                return connection.recv(1) == b"\x01"
        except OSError:
            return False


@contextmanager
def start_rabbitmq() -> Iterator[RabbitMQ]:
    port = free_port()
    with ExitStack() as stack:
        node: _InstalledNode | Container
        if docker_answers():
            node = Container(image_of("rabbitmq"), 5672, port)
        else:
            directory = tempfile.TemporaryDirectory(prefix="handbell-rabbitmq-")
            node = _InstalledNode(Path(stack.enter_context(directory)), port)
        stack.callback(node.remove)
        server = RabbitMQ(node, port)
        server.start()
        yield server


def _find(program: str) -> str:
    if path := shutil.which(program, path=PACKAGED_SCRIPTS) or shutil.which(program):
        return path
    raise not_installed("RabbitMQ, or a Docker engine,")


def _erlang_list(names: list[str]) -> str:
    return "[" + ", ".join(f'<<"{name}">>' for name in names) + "]"
