"""The servers that every row shares, and a fresh installation for each round."""

import gc
import json
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import psutil

from bench.provider import BrokenRound, Provider
from tests.support.servers import Postgres, RabbitMQ
from tests.support.site import BIN, HQ_TOKEN, Site

ROOT = Path(__file__).parents[1]
ROOM = "C0OPS"
WARM_UP_MESSAGES = 200

Json = dict[str, Any]
Command = Sequence[object]


@dataclass
class Lab:
    postgres: Postgres
    rabbitmq: RabbitMQ
    scale: float
    old_database: str | None = None  # Filled with history once, since that is slow.

    def sized(self, full_size: int) -> int:
        return max(round(full_size * self.scale), 20)

    @contextmanager
    def round(self, embedded: bool = False, database: str | None = None) -> Iterator["Round"]:
        with ExitStack() as stack:
            broker = None
            if not embedded:
                broker = self.rabbitmq.new_vhost()
                stack.callback(self.rabbitmq.drop_vhost, broker)
                if not database:
                    database = self.postgres.new_database()
                    stack.callback(self.postgres.drop_database, database)
            folder = stack.enter_context(TemporaryDirectory(prefix="handbell-bench-"))
            site = Site(folder, database, broker)  # type: ignore[no-untyped-call]
            site.slack = Provider()
            # The collector would stall the stand-in for longer as its records grow.
            gc.collect()
            gc.disable()
            stack.callback(gc.enable)
            yield Round(stack.enter_context(site))


class Fed(NamedTuple):
    started_at: float
    seconds: float
    peak_mb: float


class Round:
    """Handbell's settings are at their defaults, except that HQ is unpaced."""

    def __init__(self, site: Any) -> None:
        self.site = site
        self.slack: Provider = site.slack
        self.workers: list[psutil.Process] = []
        site.configure(delivery=None, channels={"slack": None, "text": None})
        site.configure(types={"sms": None, "personal": None})
        site.environment |= {
            "PYTHONPATH": str(ROOT),
            "no_proxy": "127.0.0.1",
            "BENCH_SLACK_URL": self.slack.url,
            "BENCH_SLACK_TOKEN": HQ_TOKEN,
            "BENCH_SLACK_ROOM": ROOM,
            "BENCH_BROKER_URL": site.broker_url or "",
        }

    def start(self, command: Command, ready: str | None, times: int = 1) -> None:
        """Starts a worker with its output going to a file."""
        parent = psutil.Process(self.site.spawn(*command, ready=ready, times=times).pid)
        self.workers += [parent, *parent.children(recursive=True)]

    def warm_up(self, publisher: Command, requests: Sequence[Json] | None = None) -> None:
        requests = requests or alerts(WARM_UP_MESSAGES, "warm-up")
        self.feed(publisher, requests)
        self.finish(requests)
        self.slack.forget()

    def feed(self, publisher: Command, requests: Sequence[Json]) -> Fed:
        """Runs the publisher on a file of the requests, to its end."""
        folder: Path = self.site.folder
        file, log = folder / "requests.jsonl", folder / "publisher.log"
        file.write_text("".join(f"{json.dumps(request)}\n" for request in requests))
        command = [str(BIN / str(publisher[0])), *map(str, publisher[1:]), str(file)]
        with (folder / "publisher.out").open("w") as output, log.open("w") as errors:
            started_at, peak = time.time(), 0.0
            process = psutil.Popen(
                command, stdout=output, stderr=errors, cwd=folder, env=self.site.environment
            )
            try:
                while process.poll() is None:
                    peak = max(peak, megabytes(process))
                    time.sleep(0.05)
            finally:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        if process.returncode:
            raise BrokenRound(f"{subprocess.list2cmdline(command)} failed:\n{log.read_text()}")
        return Fed(started_at, time.time() - started_at, peak)

    def finish(
        self, requests: Sequence[Json], meanwhile: Callable[[], object] = lambda: None
    ) -> None:
        """Waits for the last post, and checks that every message arrived once."""
        try:
            self.slack.wait_for(len(requests), meanwhile)
        except BrokenRound as broken:
            raise BrokenRound(f"{broken}. The log ends:\n{self.site.logs()[-3000:]}") from None
        self.site.wait_until_settled()
        self.slack.require_once_each([request["data"]["text"] for request in requests])

    def rate_of(self, publisher: Command, requests: Sequence[Json]) -> float:
        """Posts a second, from the start of the publisher's process to the last post."""
        started_at = self.feed(publisher, requests).started_at
        self.finish(requests)
        return self.slack.rate(started_at)


def alerts(count: int, label: str = "Export") -> list[Json]:
    texts = (f"{label} {number} failed because the disk is full" for number in range(count))
    return [{"type": "alert", "to": [{"room": "ops"}], "data": {"text": text}} for text in texts]


def megabytes(process: psutil.Process) -> float:
    try:
        return process.memory_info().rss / 1e6
    except psutil.NoSuchProcess:
        return 0
