"""One installation, used from outside, so that it can be any commit's."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import psycopg2
import tomli_w

from bench.checkout import Checkout
from bench.letter import SENDER
from bench.provider import BrokenRound, Provider
from tests.support.waiting import free_port, wait_until

HQ_TOKEN = "xoxb-hq"
ROOM = "C0OPS"

_BIN = Path(sys.executable).parent

Json = dict[str, Any]
Command = Sequence[object]


class Process(subprocess.Popen[bytes]):
    """A program in a process group of its own. What it prints goes to two files."""

    def __init__(self, command: Command, stem: Path, environment: dict[str, str]) -> None:
        self.command = " ".join(map(str, command))
        self.output, self.log = stem.with_suffix(".out"), stem.with_suffix(".log")
        with self.output.open("w") as output, self.log.open("w") as log:
            super().__init__(
                [_BIN / str(command[0]), *map(str, command[1:])],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=log,
                cwd=stem.parent,
                env=environment,
                start_new_session=True,
            )

    def printed(self) -> str:
        return self.output.read_text() + self.log.read_text()

    def wait_to_print(self, words: str, times: int = 1) -> None:
        wait_until(
            lambda: self.poll() is not None or self.printed().count(words) >= times,
            what=f"{self.command} to print {words!r}",
        )
        if self.poll() is not None:
            raise BrokenRound(f"{self.command} ended:\n{self.printed()[-3000:]}")

    def require_success(self) -> None:
        if self.wait():
            raise BrokenRound(f"{self.command} failed:\n{self.printed()[-3000:]}")

    def kill_group(self) -> None:
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self.wait()


class Installation:
    """Its settings are at their defaults, except that HQ is unpaced."""

    def __init__(
        self,
        checkout: Checkout,
        folder: Path,
        slack: Provider,
        database_url: str | None,
        broker_url: str | None,
    ) -> None:
        self.folder, self.slack = folder, slack
        self.database_url, self.broker_url = database_url, broker_url
        self.http_port = free_port()
        self.http_url = f"http://127.0.0.1:{self.http_port}"
        self.metrics_port = free_port()
        self._processes: list[Process] = []
        self._environment = {
            **{name: value for name, value in os.environ.items() if "HANDBELL" not in name},
            "PYTHONPATH": str(checkout.root),
            "no_proxy": "127.0.0.1",
            "HANDBELL_DATABASE_URL": database_url or "",
            "HANDBELL_BROKER_URL": broker_url or "",
            "ENCRYPTION_KEY": "a long random string, for the benchmark",
            "TWILIO_AUTH_TOKEN": "stand-in-token",
            "BENCH_SLACK_URL": slack.url,
            "BENCH_SLACK_TOKEN": HQ_TOKEN,
            "BENCH_SLACK_ROOM": ROOM,
            "BENCH_BROKER_URL": broker_url or "",
        }
        checkout.require_imported(folder, self._environment)
        hq = {"base_url": slack.url, "token_env": "BENCH_SLACK_TOKEN", "rooms": {"ops": ROOM}}
        self._config: Json = {}
        self.configure(
            http={"listen": f"127.0.0.1:{self.http_port}"},
            metrics={"listen": f"127.0.0.1:{self.metrics_port}"},
            channels={"hq": {**hq, "room_interval_seconds": 0, "posts_per_minute": 0}},
            types={"alert": {"channels": ["hq"], "body": "{{ text }}"}},
        )

    def configure(self, **tables: Json) -> None:
        """Adds the entries to each table of handbell.toml."""
        for name, entries in tables.items():
            self._config.setdefault(name, {}).update(entries)
        (self.folder / "handbell.toml").write_text(tomli_w.dumps(self._config))

    def export(self, **variables: str) -> None:
        """For the processes that start from now on."""
        self._environment |= variables

    def offer_texts(self) -> None:
        """For measures that send none. A call made all the same would reach the stand-in."""
        self.configure(http={"public_url": self.http_url})
        self.configure_texts(f"http://127.0.0.1:{self.slack.port}")

    def configure_texts(self, base_url: str) -> None:
        twilio = {
            "base_url": base_url,
            "account_sid": "AC" + "0" * 32,
            "auth_token_env": "TWILIO_AUTH_TOKEN",
            "from": "+12025550100",
        }
        self.configure(
            channels={"text": twilio},
            types={"sms": {"channels": ["text"], "body": "{{ text }}"}},
        )

    def configure_mail(self, relay_port: int) -> None:
        """With an unsubscribe link in each mail. Nothing follows it."""
        relay = {"host": "127.0.0.1", "port": relay_port, "security": "none", "from": SENDER}
        self.configure(http={"public_url": "https://notify.example.com"}, channels={"email": relay})
        self._environment["BENCH_RELAY_PORT"] = str(relay_port)

    def start(self, *command: object) -> Process:
        stem = self.folder / f"process-{len(self._processes)}"
        self._processes.append(Process(command, stem, self._environment))
        return self._processes[-1]

    def serve(self) -> Process:
        server = self.start("handbell", "serve")
        server.wait_to_print("serving HTTP")
        return server

    def cli(self, *arguments: object) -> str:
        process = self.start("handbell", *arguments)
        process.require_success()
        return process.output.read_text()

    def counts(self) -> dict[str, int]:
        """Deliveries by status."""
        counts: dict[str, int] = json.loads(self.cli("status", "--json"))["counts"]
        return counts

    def new_key(self, *options: str) -> dict[str, str]:
        """As the header that carries it."""
        return {"Authorization": f"Bearer {self.cli('key', 'create', *options).strip()}"}

    def file_of(self, requests: Sequence[Json]) -> Path:
        file = self.folder / "requests.jsonl"
        file.write_text("".join(f"{json.dumps(request)}\n" for request in requests))
        return file

    def sql(self, statement: str) -> list[tuple[Any, ...]]:
        connection: Any
        if self.database_url:
            connection = psycopg2.connect(self.database_url)
        else:
            connection = sqlite3.connect(self.folder / ".handbell" / "handbell.db")
        with closing(connection), connection:
            cursor = connection.cursor()
            cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else []

    def logs(self) -> str:
        return "".join(process.printed() for process in self._processes if process.poll() is None)

    def close(self) -> None:
        for process in self._processes:
            process.kill_group()
