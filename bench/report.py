"""The figures as a plain table, under the machine and versions that gave them."""

import platform
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from importlib.metadata import version
from statistics import median

import pika
import psutil
import psycopg2

from bench.cases import CASES
from bench.lab import Lab
from bench.measures import Figures

_PACKAGES = ("handbell", "dramatiq", "slack-sdk", "celery", "apprise")
_HEADINGS = ("case", "figure", "median", "lowest", "highest", "ratio")


def setting(lab: Lab) -> str:
    memory = psutil.virtual_memory().total / 2**30
    machine = f"{_processor()}, {psutil.cpu_count()} cores, {memory:.0f} GiB"
    system = f"{platform.system()} {platform.release()}, Python {platform.python_version()}"
    packages = ", ".join(f"{name} {version(name)}" for name in _PACKAGES)
    load = f"load average at the start {psutil.getloadavg()[0]:.2f}"
    return f"{machine}; {load}\n{system}, {_servers(lab)}\n{packages}"


def table(rounds: Mapping[str, Sequence[Figures]]) -> str:
    """A ratio is of medians, and is shown where the baseline ran too."""
    rows = [_HEADINGS, *_rows(rounds)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(map("{:{}{}}".format, row, "<<>>><", widths)).rstrip() for row in rows
    )


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.1f}"


def _rows(rounds: Mapping[str, Sequence[Figures]]) -> Iterator[tuple[str, ...]]:
    for case in (case for case in CASES if rounds.get(case.name)):
        baseline = rounds.get(case.baseline or "", [])
        for figure in rounds[case.name][0]:
            values = [one[figure] for one in rounds[case.name]]
            others = [one[figure] for one in baseline if figure in one]
            ratio = f"{median(values) / median(others):.2f} × {case.baseline}" if others else ""
            spread = median(values), min(values), max(values)
            yield (case.name, figure, *map(number, spread), ratio)


def _processor() -> str:
    with suppress(OSError, subprocess.CalledProcessError):
        for line in subprocess.check_output(["lscpu"], text=True).splitlines():
            name, _, model = line.partition(":")
            if name == "Model name":
                return f"{model.strip()} ({platform.machine()})"
    return platform.machine()


def _servers(lab: Lab) -> str:
    with closing(psycopg2.connect(lab.postgres.new_database())) as database:
        major, minor = divmod(database.server_version, 10_000)
    with pika.BlockingConnection(pika.URLParameters(lab.rabbitmq.url)) as broker:
        rabbitmq = (broker._impl.server_properties or {}).get("version")
    return f"PostgreSQL {major}.{minor}, RabbitMQ {rabbitmq}"
