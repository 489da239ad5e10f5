"""A throw-away PgBouncer."""

import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from .postgres import USER, hand_over
from .relay import on_port
from .runners import Process, not_installed, start_and_wait
from .waiting import free_port


@contextmanager
def start_pgbouncer(url: str, mode: str, **settings: object) -> Iterator[str]:
    """Gives the URL that leads to the same database through it."""
    program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
    if not program:
        raise not_installed("PgBouncer")
    port = free_port()
    settings |= {
        "listen_addr": "127.0.0.1",
        "listen_port": port,
        "unix_socket_dir": "",
        "auth_type": "any",
        "pool_mode": mode,
    }
    lines = [
        "[databases]",
        f"* = host=127.0.0.1 port={urlsplit(url).port} user={USER}",
        "[pgbouncer]",
        *(f"{name} = {value}" for name, value in settings.items()),
    ]
    with tempfile.TemporaryDirectory(prefix="handbell-pgbouncer-") as name:
        directory = Path(name)
        (directory / "pgbouncer.ini").write_text("\n".join(lines) + "\n")
        process = Process([program, "pgbouncer.ini"], directory, **hand_over(directory))
        try:
            start_and_wait(process, lambda: _listens(port), "PgBouncer")
            yield on_port(url, port)
        finally:
            process.kill()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
