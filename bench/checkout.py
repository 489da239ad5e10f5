"""The code that a round runs: this working tree's, or an earlier commit's."""

import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bench.provider import BrokenRound

ROOT = Path(__file__).resolve().parents[1]

_PACKAGES = ("notices", "storage", "channels", "reconcile", "actors", "handbell")
_PRINT_THEIR_FILES = "import sys\nfor name in sys.argv[1:]: print(__import__(name).__file__)"


class Feature(NamedTuple):
    """Something that a case needs, and that an earlier commit may lack."""

    name: str
    migration: str  # The one that came with it. Unlike other files, these are never renamed.


SHARED_WORDS = Feature("table of words", "0003_words_and_mail")
OWN_DATA = Feature("data for each recipient", "0004_locales_and_segments")
PEOPLE = Feature("stored people", "0005_people")
TIMING = Feature("priorities, batches or digests", "0006_timing")
STREAMS = Feature("inbox streams", "0007_applications")
WEBHOOKS = Feature("webhooks", "0007_applications")


class Checkout(NamedTuple):
    name: str
    root: Path

    def has(self, feature: Feature) -> bool:
        return (self.root / "storage" / "migrations" / f"{feature.migration}.py").exists()

    def require_imported(self, folder: Path, environment: Mapping[str, str]) -> None:
        """Today's code is installed too, and a comparison of it with itself would look fine."""
        command = [sys.executable, "-c", _PRINT_THEIR_FILES, *_PACKAGES]
        files = subprocess.check_output(command, cwd=folder, env=environment, text=True)
        for file in files.splitlines():
            if not Path(file).resolve().is_relative_to(self.root):
                raise BrokenRound(f"{self.name} would run {file}, which is not its own code")


TODAY = Checkout("today", ROOT)


def commit_named(revision: str) -> str | None:
    command = ["git", "rev-parse", "--verify", "--short", "--end-of-options"]
    found = subprocess.run(
        [*command, revision + "^{commit}"], cwd=ROOT, capture_output=True, text=True
    )
    return found.stdout.strip() if found.returncode == 0 else None


@contextmanager
def exported(commit: str) -> Iterator[Checkout]:
    with TemporaryDirectory(prefix="handbell-commit-") as folder:
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        yield Checkout(commit, Path(folder).resolve())
