"""The servers that every row shares, and a fresh installation for each round."""

import gc
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from bench.checkout import Checkout
from bench.installation import Command, Installation, Json
from bench.provider import BrokenRound, Counting, Provider, TextProvider
from tests.support.servers import Postgres, RabbitMQ
from tests.support.waiting import wait_until

WARM_UP_MESSAGES = 200

_UNSETTLED = ("queued", "sending", "ambiguous")


@dataclass
class Lab:
    postgres: Postgres
    rabbitmq: RabbitMQ
    scale: float
    checkout: Checkout
    old_database: str | None = None  # Filled with history once, since that is slow.

    def sized(self, full_size: int) -> int:
        return max(round(full_size * self.scale), 20)

    @contextmanager
    def installation(
        self, embedded: bool = False, database: str | None = None
    ) -> Iterator[Installation]:
        with ExitStack() as stack:
            broker = None
            if not embedded:
                broker = self.rabbitmq.new_vhost()
                stack.callback(self.rabbitmq.drop_vhost, broker)
                if not database:
                    database = self.postgres.new_database()
                    stack.callback(self.postgres.drop_database, database)
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="handbell-bench-")))
            slack = stack.enter_context(Provider())
            site = Installation(self.checkout, folder, slack, database, broker)
            stack.enter_context(closing(site))
            site.cli("migrate")
            yield site

    @contextmanager
    def round(self, embedded: bool = False, database: str | None = None) -> Iterator["Round"]:
        with self.installation(embedded, database) as site:
            # The collector would stall the stand-in for longer as its records grow.
            gc.collect()
            gc.disable()
            try:
                yield Round(site)
            finally:
                gc.enable()


class Fed(NamedTuple):
    started_at: float
    seconds: float
    peak_mb: float
    output: Path


class Round:
    """Messages on their way from a publisher, through workers, to the stand-in."""

    def __init__(self, site: Installation) -> None:
        self.site, self.slack = site, site.slack
        self.provider: Counting = site.slack  # The one whose messages are counted.
        self.workers: list[psutil.Process] = []
        self.left_waiting = 0  # Deliveries that are meant to stay queued.

    def send_texts_to(self, twilio: TextProvider) -> None:
        """No callback is asked for, and no sweep comes to poll for receipts."""
        self.provider = twilio
        self.site.configure(delivery={"sweep_seconds": 3600})
        self.site.configure_texts(twilio.url)

    def start(self, command: Command, ready: str, times: int = 1) -> None:
        worker = self.site.start(*command)
        worker.wait_to_print(ready, times)
        parent = psutil.Process(worker.pid)
        self.workers += [parent, *parent.children(recursive=True)]

    def stop_workers(self) -> None:
        self.site.close()
        self.workers.clear()

    def warm_up(self, publisher: Command, requests: Sequence[Json] | None = None) -> None:
        requests = requests or alerts(WARM_UP_MESSAGES, "warm-up")
        self.feed(publisher, requests)
        self.finish(requests)
        self.provider.forget()

    def feed(self, publisher: Command, requests: Sequence[Json]) -> Fed:
        """Runs the publisher on a file of the requests, to its end."""
        return self.run((*publisher, self.site.file_of(requests)))

    def run(self, command: Command, meanwhile: Callable[[], object] = lambda: None) -> Fed:
        started_at, peak = time.time(), 0.0
        process = self.site.start(*command)
        watched = psutil.Process(process.pid)
        while process.poll() is None:
            peak = max(peak, megabytes(watched))
            meanwhile()
            time.sleep(0.05)
        process.require_success()
        return Fed(started_at, time.time() - started_at, peak, process.output)

    def finish(
        self, requests: Sequence[Json], meanwhile: Callable[[], object] = lambda: None
    ) -> None:
        self.expect([request["data"]["text"] for request in requests], meanwhile)

    def expect(self, texts: Sequence[str], meanwhile: Callable[[], object] = lambda: None) -> None:
        """Waits for the last message, and checks that every one arrived once."""
        try:
            self.provider.wait_for(len(texts), meanwhile)
        except BrokenRound as broken:
            raise BrokenRound(f"{broken}. The log ends:\n{self.site.logs()[-3000:]}") from None
        wait_until(self._is_settled, 60, "every delivery to be settled")
        self.provider.require_once_each(texts)

    def rate_of(self, publisher: Command, requests: Sequence[Json]) -> float:
        """Posts a second, from the start of the publisher's process to the last post."""
        started_at = self.feed(publisher, requests).started_at
        self.finish(requests)
        return self.provider.rate(started_at)

    def backends(self) -> list[psutil.Process]:
        """PostgreSQL's processes that serve this installation. None if it is in a container."""
        rows = self.site.sql("SELECT pid FROM pg_stat_activity WHERE datname = current_database()")
        named = [one for one in psutil.process_iter(["name"]) if one.info["name"] == "postgres"]
        return [one for one in named if (one.pid,) in rows]

    def _is_settled(self) -> bool:
        counts = self.site.counts()
        return sum(counts.get(status, 0) for status in _UNSETTLED) == self.left_waiting


def alerts(count: int, label: str = "Export") -> list[Json]:
    texts = (f"{label} {number} failed because the disk is full" for number in range(count))
    return [{"type": "alert", "to": [{"room": "ops"}], "data": {"text": text}} for text in texts]


def megabytes(process: psutil.Process) -> float:
    with suppress(psutil.NoSuchProcess):
        return process.memory_info().rss / 1e6
    return 0


def cpu_seconds(process: psutil.Process) -> float:
    with suppress(psutil.NoSuchProcess):
        times = process.cpu_times()
        return times.user + times.system
    return 0
