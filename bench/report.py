"""The figures as plain tables, under the machine and versions that gave them."""

import platform
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from importlib.metadata import distributions
from statistics import median

import pika
import psutil
import psycopg2

from bench.cases import CASES
from bench.checkout import TODAY
from bench.lab import Lab
from bench.limits import Pair
from bench.limits.caps import Trial
from bench.measures import Figures

_PACKAGES = ("handbell", "dramatiq", "slack_sdk", "celery", "apprise")

# Each round's result, by the case's name and the checkout's.
Rounds = Mapping[tuple[str, str], Sequence[Figures]]
LimitRounds = Mapping[tuple[str, str], Sequence[Pair]]
Row = tuple[str, ...]


def setting(lab: Lab) -> str:
    memory = psutil.virtual_memory().total / 2**30
    machine = f"{_processor()}, {psutil.cpu_count()} cores, {memory:.0f} GiB"
    system = f"{platform.system()} {platform.release()}, Python {platform.python_version()}"
    versions = {name: found.version for name in _PACKAGES for found in distributions(name=name)}
    packages = ", ".join(f"{name} {version}" for name, version in versions.items())
    load = f"load average at the start {psutil.getloadavg()[0]:.2f}"
    return f"{machine}; {load}\n{system}, {_servers(lab)}\n{packages}"


def table(rounds: Rounds) -> str:
    """A ratio is of medians, and is shown where the baseline ran too."""
    headings = ("case", "figure", "median", "lowest", "highest", "ratio")
    return _aligned([headings, *_rows(rounds)], "<<>>><")


def comparison(rounds: Rounds, commit: str) -> str:
    """Each ratio is of two runs that followed one another, so the machine's drift cancels out."""
    rows: list[Row] = [("case", "figure", f"today ÷ {commit}", "lowest", "highest")]
    for case in CASES:
        today, earlier = (rounds.get((case.name, side), []) for side in (TODAY.name, commit))
        for figure in earlier[0] if earlier else ():
            pairs = zip(today, earlier, strict=False)  # An interrupted run has one to spare.
            if ratios := [new[figure] / old[figure] for new, old in pairs if old[figure]]:
                rows.append((case.name, figure, *(f"{ratio:.2f}" for ratio in _spread(ratios))))
    return _aligned(rows, "<<>>>")


def limits_table(rounds: LimitRounds) -> str:
    rows: list[Row] = [("limit", "size", "seconds", "peak MB", "what happened")]
    for (name, side), pairs in rounds.items():
        label = _label(name, side)
        tenth = _typical([pair.tenth for pair in pairs])
        full = _typical([pair.full for pair in pairs])
        for size, trial in (("a tenth", tenth), ("full", full)):
            figures = f"{trial.seconds:.2f}", f"{trial.peak_mb:,.0f}"
            rows.append((label, size, *figures, trial.outcome))
        if not tenth.was_stopped and not full.was_stopped:
            growth = full.seconds / tenth.seconds, full.peak_mb / tenth.peak_mb
            rows.append((label, "ratio", *(f"{ratio:.1f}×" for ratio in growth), ""))
    return _aligned(rows, "<<>><")


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.1f}"


def _rows(rounds: Rounds) -> Iterator[Row]:
    baselines = {case.name: case.baseline or "" for case in CASES}
    for (name, side), results in rounds.items():
        baseline = baselines[name]
        # A peer runs once, for both sides.
        others = rounds.get((baseline, side)) or rounds.get((baseline, TODAY.name), [])
        for figure in results[0]:
            values = [one[figure] for one in results]
            theirs = [one[figure] for one in others if figure in one]
            ratio = f"{median(values) / median(theirs):.2f} × {baseline}" if theirs else ""
            yield (_label(name, side), figure, *map(number, _spread(values)), ratio)


def _typical(trials: list[Trial]) -> Trial:
    """The round with the median time, unless a cap stopped any."""
    stopped = [trial for trial in trials if trial.was_stopped]
    by_time = sorted(trials, key=lambda trial: trial.seconds)
    return stopped[0] if stopped else by_time[len(trials) // 2]


def _label(name: str, side: str) -> str:
    return name if side == TODAY.name else f"{name} at {side}"


def _spread(values: Sequence[float]) -> tuple[float, float, float]:
    return median(values), min(values), max(values)


def _aligned(rows: Sequence[Row], alignments: str) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map("{:{}{}}".format, row, alignments, widths)) for row in rows)
    return "\n".join(line.rstrip() for line in lines)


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
