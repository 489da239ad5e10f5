"""Breaks Handbell while it works, and checks that nothing is sent twice, lost or stalled."""

import argparse
import json
import math
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

from .run import Run
from .worker import SABOTAGES

BACK_ENDS = ("servers", "embedded")
SPARES = ("clocks", "doomed")  # Steps of the clocks; recipients and rooms that always fail.
EXAMPLES = 5


def parse_options():
    parser = argparse.ArgumentParser(
        "python -m tests.chaos",
        description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("--seed", type=int, default=1, help="fixes the traffic and the order of faults")
    add("--deliveries", type=at_least(1), default=6000, help="posts and texts, on each back end")
    add("--mails", type=at_least(0), default=2500, help="on each back end")
    add("--timed", type=at_least(0), default=1500, help="messages in digests, fallbacks, batches")
    add("--faults", type=at_least(0), default=100, help="of workers and servers, on each back end")
    add("--pause", type=positive, default=0.3, help="the most seconds between two faults")
    add("--slow-density", type=positive, default=1, help="scales the faults that take seconds")
    add("--provider-density", type=positive, default=1, help="scales the providers' faults")
    add("--concurrency", type=at_least(1), default=4, help="calls at once, a queue and worker")
    add("--workers", type=at_least(1), default=3, help="worker processes")
    add("--spare-a-worker", action="store_true", help="add one, never struck, to follow its memory")
    add("--back-end", choices=(*BACK_ENDS, "both"), default="both", help="where to run")
    add("--sabotage", choices=SABOTAGES, nargs="+", default=(), help="safeguards to remove")
    add("--stall-seconds", type=at_least(1), default=60, help="how long due traffic may stand")
    add("--leave-out", choices=SPARES, nargs="+", default=(), help="to narrow a failure down")
    add("--logs", default=tempfile.gettempdir(), help="the folder where a failed run's are kept")
    return parser.parse_args()


def at_least(least):
    def number(given):
        if int(given) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(given)

    return number


def positive(given):
    if not 0 < float(given) < math.inf:
        raise argparse.ArgumentTypeError("must be more than 0")
    return float(given)


def print_table(title, counts):
    print(f"\n  {title}")
    for name, count in counts.items():
        print(f"    {name:<46}{count:>7,}")


def run_on(back_end, options):
    """Returns the run's totals."""
    is_paced = (options.seed + BACK_ENDS.index(back_end)) % 2 == 1
    print(f"{back_end}: seed {options.seed}, HQ {'paced' if is_paced else 'unpaced'}", flush=True)
    began = time.monotonic()
    Path(options.logs).mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="handbell-chaos-", dir=options.logs)).absolute()
    run = Run(options, back_end, is_paced, folder)
    figures, violations = run.carry_out()

    print_table("Process and server faults", run.injected)
    print_table("Provider faults", run.providers.injected)
    print_table("Mail relay faults", run.relay.injected)
    print_table("Traffic", figures)
    print_table(
        "Seconds taken", {f"by {n}": round(s) for n, s in run.seconds_taken.most_common(20)}
    )
    print("\n  Memory: the median of each quarter of the run")
    for name, course in run.memory.courses().items():
        print(f"    {name}: {course}")
    print_table("Must be 0", {heading: len(cases) for heading, cases in violations.items()})
    for heading, cases in violations.items():
        for case in cases[:EXAMPLES]:
            print(f"  {heading}: {case}")
    print(f"\n  Took {time.monotonic() - began:.0f} s.")
    if any(violations.values()):
        (folder / "violations.json").write_text(json.dumps(violations, indent=2))
        print(f"  The logs and every violation are kept in {folder}")
    else:
        shutil.rmtree(folder)
    print(flush=True)
    broken = sum(map(len, violations.values()))
    provider_faults = run.providers.injected.total() + run.relay.injected.total()
    deliveries = len(run.traffic.asked) + len(run.traffic.for_inboxes)
    return deliveries, run.injected.total(), provider_faults, broken


def main():
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped.
    sys.setswitchinterval(0.001)  # Or intake would hold up the stand-ins and the servers' relays.
    options = parse_options()
    totals = [run_on(one, options) for one in BACK_ENDS if options.back_end in (one, "both")]
    deliveries, faults, provider_faults, broken = map(sum, zip(*totals, strict=True))
    print(
        f"{'FAILED' if broken else 'PASSED'}: {deliveries:,} deliveries, {faults:,} process and "
        f"server faults, {provider_faults:,} provider faults, {broken:,} violations."
    )
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
