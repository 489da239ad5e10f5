"""Runs the chosen cases in turn, round after round, so that they share the machine's moods."""

import argparse
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import TypeVar

import psutil

from bench import cases, checkout, limits, report
from bench.lab import Lab
from bench.measures import Figures
from bench.provider import BrokenRound
from tests.support.servers import start_postgres, start_rabbitmq

Result = TypeVar("Result")
Choice = TypeVar("Choice", cases.Case, limits.Limit)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped.
    options = _options()
    chosen, chosen_limits = cases.chosen(options.names), limits.chosen(options.names)
    with ExitStack() as stack:
        checkouts = [checkout.TODAY]
        if options.against:
            earlier = stack.enter_context(checkout.exported(options.against))
            checkouts.append(earlier)
            chosen, chosen_limits = _runnable(chosen, earlier), _runnable(chosen_limits, earlier)
            if not chosen and not chosen_limits:
                sys.exit("Nothing is left to compare.")
        postgres = stack.enter_context(start_postgres())
        rabbitmq = stack.enter_context(start_rabbitmq())
        labs = [Lab(postgres, rabbitmq, options.scale, one) for one in checkouts]
        print(report.setting(labs[0]))
        print(f"rounds {options.rounds}, scale {options.scale:g}", flush=True)
        if chosen:
            _measure_cases(chosen, labs, options.rounds)
        if chosen_limits:
            _measure_limits(chosen_limits, labs, options.rounds)


def _runnable(chosen: list[Choice], earlier: checkout.Checkout) -> list[Choice]:
    """Names each that the earlier commit cannot run."""
    kept = []
    for one in chosen:
        if one.needs and not earlier.has(one.needs):
            cause = f"{earlier.name} has no {one.needs.name}"
            print(f"{cause}, so {one.name} is left out.", file=sys.stderr)
        else:
            kept.append(one)
    return kept


def _measure_cases(chosen: Sequence[cases.Case], labs: list[Lab], count: int) -> None:
    rounds: dict[tuple[str, str], list[Figures]] = defaultdict(list)
    try:
        for number in range(1, count + 1):
            for case in chosen:
                for lab in _in_turn(labs[:1] if case.is_peer else labs, number):
                    figures = _run(case.name, case.run, lab, number, _first_figure)
                    rounds[case.name, lab.checkout.name].append(figures)
    finally:
        print(f"\n{report.table(rounds)}")
        for lab in labs[1:]:
            print(f"\n{report.comparison(rounds, lab.checkout.name)}")
    print("\nIn every round, every message arrived exactly once.", flush=True)


def _measure_limits(chosen: Sequence[limits.Limit], labs: list[Lab], count: int) -> None:
    rounds: dict[tuple[str, str], list[limits.Pair]] = defaultdict(list)
    try:
        for number in range(1, count + 1):
            for limit in chosen:
                for lab in _in_turn(labs, number):
                    pair = _run(limit.name, limit.run, lab, number, lambda pair: pair.full.outcome)
                    rounds[limit.name, lab.checkout.name].append(pair)
    finally:
        print(f"\n{report.limits_table(rounds)}")


def _in_turn(labs: list[Lab], number: int) -> list[Lab]:
    """Neither side always goes first."""
    return labs if number % 2 else labs[::-1]


def _run(
    name: str,
    measure: Callable[[Lab], Result],
    lab: Lab,
    number: int,
    summary: Callable[[Result], str],
) -> Result:
    label = f"{name}, {lab.checkout.name}"
    began_at = time.monotonic()
    psutil.cpu_times_percent()
    try:
        result = measure(lab)
    except BrokenRound as broken:
        sys.exit(f"{label}, round {number}: {broken}")
    took = time.monotonic() - began_at
    # On a virtual machine, a round from which the host took much time says little.
    stolen = getattr(psutil.cpu_times_percent(), "steal", 0)
    line = f"{label}: {summary(result)} ({took:.0f} s, {stolen:.0f}% stolen)"
    print(f"{number}. {line}", file=sys.stderr)
    return result


def _first_figure(figures: Figures) -> str:
    name, value = next(iter(figures.items()))
    return f"{report.number(value)} {name}"


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m bench", epilog=cases.LEGEND, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("names", nargs="*", help="measures or cases to run (default: all)")
    parser.add_argument("--rounds", type=int, default=3, help="default: 3")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size, such as 0.1")
    parser.add_argument(
        "--against",
        metavar="COMMIT",
        type=_commit,
        help=f"also run that commit's code, and compare; with no names, only {cases.MAIN}",
    )
    options = parser.parse_intermixed_args()
    if unknown := [name for name in options.names if name not in cases.NAMES]:
        parser.error(f"no measure or case is called {unknown[0]!r}; try {', '.join(cases.NAMES)}")
    if options.rounds < 1 or not options.scale > 0:
        parser.error("--rounds and --scale must be above zero")
    if options.against and not options.names:
        options.names = [cases.MAIN]
    return options


def _commit(revision: str) -> str:
    if commit := checkout.commit_named(revision):
        return commit
    raise argparse.ArgumentTypeError(f"this clone has no commit {revision!r}")


if __name__ == "__main__":
    main()
