"""Short runs of the fault harness, and proof that it can fail."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from . import timed_sabotage
from .faults import kinds_on
from .memory import Sample, course_of

QUIET = ("--faults", 0, "--timed", 0, "--leave-out", "doomed")


def chaos(folder, *options):
    """Its exit status, its output, and the count in each row of its tables."""
    done = subprocess.run(
        [sys.executable, "-m", "tests.chaos", "--logs", folder, *map(str, options)],
        capture_output=True,
        text=True,
        cwd=Path(__file__).parents[2],
    )
    rows = re.findall(r"^    (\S.*?) +([\d,]+)$", done.stdout, re.MULTILINE)
    counts = {name: int(count.replace(",", "")) for name, count in rows}
    return done.returncode, done.stdout + done.stderr, counts


@pytest.mark.timeout(400)
@pytest.mark.parametrize("back_end", ["servers", "embedded"])
def test_one_fault_of_each_kind_repeats_loses_and_stalls_nothing(tmp_path, back_end):
    kinds = kinds_on(back_end)
    options = ("--back-end", back_end, "--deliveries", 400, "--mails", 200, "--timed", 300)
    status, output, counts = chaos(tmp_path, *options, "--faults", len(kinds))
    assert status == 0, output
    assert all(counts[kind.name] == 1 for kind in kinds), output
    assert counts["settled by a look-up"], output
    assert counts["digests that arrived"], output
    assert counts["fallbacks stopped by a reading"], output
    assert counts["messages stopped by a batch's withdrawal"], output
    assert counts["always failing, left failed"], output
    assert counts["mails ambiguous, struck just before the dot"], output
    assert back_end == "embedded" or counts["mails sent while the broker was away"], output


@pytest.mark.parametrize(("sabotage", "deliveries"), [("lookup", 400), ("claim", 40)])
def test_without_a_safeguard_the_harness_reports_duplicates(tmp_path, sabotage, deliveries):
    options = ("--back-end", "embedded", "--deliveries", deliveries, "--mails", 0, *QUIET)
    status, output, counts = chaos(tmp_path, *options, "--sabotage", sabotage)
    assert (status, counts["posted twice"] > 0) == (1, True), output


def test_when_the_dot_is_mistaken_the_harness_reports_repeats_and_needless_doubt(tmp_path):
    options = ("--back-end", "embedded", "--deliveries", 1, "--mails", 300, *QUIET)
    status, output, counts = chaos(tmp_path, *options, "--sabotage", "dot")
    assert status == 1, output
    assert counts["mailed twice"], output
    assert counts["mails doubted without cause"], output


def test_the_harness_reports_a_channel_that_stalls_while_others_move(tmp_path):
    options = ("--back-end", "embedded", "--deliveries", 100, "--stall-seconds", 3, *QUIET)
    status, output, counts = chaos(tmp_path, *options, "--mails", 0, "--sabotage", "texts")
    assert (status, counts["stalls of healthy traffic"] > 0) == (1, True), output
    assert "arrived on text" in output


def test_the_harness_reports_each_broken_promise_of_digests_fallbacks_and_batches(tmp_path):
    options = ("--back-end", "embedded", "--deliveries", 1, "--mails", 1, *QUIET, "--timed", 300)
    status, output, counts = chaos(tmp_path, *options, "--sabotage", *timed_sabotage.NAMES)
    assert status == 1, output
    for heading in (
        "comments not carried exactly once",
        "digests that merge windows",
        "digests that the database contradicts",
        "fallbacks claimed or sent after reading",
        "claimed or sent after a batch's withdrawal",
        "reached twice in a batch",
        "batches whose counts disagree",
        "inbox items missing, repeated or withdrawn",
    ):
        assert counts[heading], f"{heading}\n{output}"


@pytest.mark.parametrize(
    ("seconds", "sample_at", "verdict"),
    [
        (1200, lambda at: Sample(at, 1, 60 + min(at, 200) / 5), "flat"),
        (1200, lambda at: Sample(at, 1, 100 + at / 100), "grows"),
        (1200, lambda at: Sample(at, at // 600, 100), "not judged"),
        (60, lambda at: Sample(at, 1, 100), "not judged"),
    ],
)
def test_memory_is_flat_only_if_one_long_life_shows_it(seconds, sample_at, verdict):
    assert course_of(list(map(sample_at, range(seconds)))).verdict.startswith(verdict)
