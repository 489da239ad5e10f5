"""A throw-away Prometheus, for trying dashboards and alerts on real scrapes."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

from .runners import Process, not_installed, start_and_wait
from .waiting import free_port


class Prometheus:
    def __init__(self, url: str, client: httpx.Client) -> None:
        self.url = url
        self._client = client

    def query(self, promql: str) -> list[dict[str, Any]]:
        """The series of an instant query, each with its `metric` and `value`."""
        data = self._get("query", query=promql)
        if data["resultType"] == "scalar":
            return [{"metric": {}, "value": data["result"]}]
        return list(data["result"])

    def alerts(self) -> list[dict[str, Any]]:
        """Pending and firing alerts, each with its `labels` and `state`."""
        return list(self._get("alerts")["alerts"])

    def is_ready(self) -> bool:
        try:
            return self._client.get(f"{self.url}/-/ready").is_success
        except httpx.TransportError:
            return False

    def _get(self, endpoint: str, **parameters: str) -> Any:
        response = self._client.get(f"{self.url}/api/v1/{endpoint}", params=parameters)
        if not response.is_success:
            raise RuntimeError(f"Prometheus refused {endpoint} {parameters}: {response.text}")
        return response.json()["data"]


@contextmanager
def start_prometheus(config: str | Path) -> Iterator[Prometheus]:
    """`config` is the configuration itself or the path of its file."""
    program = shutil.which("prometheus")
    if program is None:
        raise not_installed("Prometheus")
    address = f"127.0.0.1:{free_port()}"
    with (
        tempfile.TemporaryDirectory(prefix="handbell-prometheus-") as name,
        httpx.Client(trust_env=False, timeout=30) as client,
    ):
        directory = Path(name)
        command = [
            program,
            f"--config.file={_config_file(config, directory)}",
            f"--storage.tsdb.path={directory / 'data'}",
            f"--web.listen-address={address}",
        ]
        process = Process(command, directory)
        server = Prometheus(f"http://{address}", client)
        try:
            start_and_wait(process, server.is_ready, "Prometheus")
            yield server
        finally:
            process.kill()  # its data is about to be deleted anyway


def _config_file(config: str | Path, directory: Path) -> Path:
    if isinstance(config, Path) or ("\n" not in config and config.endswith((".yml", ".yaml"))):
        return Path(config).resolve()
    path = directory / "prometheus.yml"
    path.write_text(config)
    return path
