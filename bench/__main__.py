"""Runs the chosen cases in turn, round after round, so that they share the machine's moods."""

import argparse
import signal
import sys
import time

import psutil

from bench import cases, report
from bench.lab import Lab
from bench.measures import Figures
from bench.provider import BrokenRound
from tests.support.servers import start_postgres, start_rabbitmq


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped.
    options = _options()
    chosen = cases.chosen(options.names)
    rounds: dict[str, list[Figures]] = {case.name: [] for case in chosen}
    with start_postgres() as postgres, start_rabbitmq() as rabbitmq:
        lab = Lab(postgres, rabbitmq, options.scale)
        print(report.setting(lab))
        print(f"rounds {options.rounds}, scale {options.scale:g}\n", flush=True)
        try:
            for number in range(1, options.rounds + 1):
                for case in chosen:
                    rounds[case.name].append(_run(lab, case, number))
        finally:
            print(report.table(rounds))
    print("\nIn every round, every message arrived exactly once.")


def _run(lab: Lab, case: cases.Case, number: int) -> Figures:
    began_at = time.monotonic()
    psutil.cpu_times_percent()
    try:
        figures = case.run(lab)
    except BrokenRound as broken:
        sys.exit(f"{case.name}, round {number}: {broken}")
    name, value = next(iter(figures.items()))
    took = time.monotonic() - began_at
    # On a virtual machine, a round from which the host took much time says little.
    stolen = getattr(psutil.cpu_times_percent(), "steal", 0)
    line = f"{case.name}: {report.number(value)} {name} ({took:.0f} s, {stolen:.0f}% stolen)"
    print(f"{number}. {line}", file=sys.stderr)
    return figures


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m bench", epilog=cases.LEGEND, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("names", nargs="*", help="measures or cases to run (default: all)")
    parser.add_argument("--rounds", type=int, default=3, help="default: 3")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size, such as 0.1")
    options = parser.parse_intermixed_args()
    if unknown := [name for name in options.names if name not in cases.NAMES]:
        parser.error(f"no measure or case is called {unknown[0]!r}; try {', '.join(cases.NAMES)}")
    if options.rounds < 1 or not options.scale > 0:
        parser.error("--rounds and --scale must be above zero")
    return options


if __name__ == "__main__":
    main()
