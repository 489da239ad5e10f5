"""Short runs of the fault harness, and proof that it can fail."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from .faults import kinds_on

QUIET = ("--faults", 0, "--leave-out", "doomed")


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
    options = ("--back-end", back_end, "--deliveries", 400, "--mails", 200)
    status, output, counts = chaos(tmp_path, *options, "--faults", len(kinds))
    assert status == 0, output
    assert all(counts[kind.name] == 1 for kind in kinds), output
    assert counts["settled by a look-up"], output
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
