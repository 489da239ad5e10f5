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


class Checkout(NamedTuple):
    name: str
    root: Path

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
