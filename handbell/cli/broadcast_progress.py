"""Shows how far a broadcast has come: a bar on a terminal, and a rare line elsewhere."""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from handbell.cli.output import complain

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def showing_progress(stream: TextIO, doing: str) -> Iterator[Callable[[int], None]]:
    """Gives a function that takes the number of rows done."""
    if not sys.stderr.isatty() or stream.isatty():
        yield _in_lines(doing)
        return
    from rich.console import Console
    from rich.progress import Progress

    status = os.fstat(stream.fileno())
    size = status.st_size if stat.S_ISREG(status.st_mode) else None
    console = Console(stderr=True, soft_wrap=True)
    with Progress(console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(doing, total=size)

        def show(rows: int) -> None:
            done = stream.buffer.tell() if size else None
            bar.update(task, completed=done, description=f"{doing} row {rows:,}")

        yield show


def _in_lines(doing: str) -> Callable[[int], None]:
    last = time.monotonic()

    def show(rows: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            complain(f"{doing.lower()}: {rows:,} rows so far")

    return show
