"""Runs `handbell` in a process of its own, forked from one that has done the slow imports.

The suite runs the command hundreds of times, and most of each run would be spent importing.
"""

import gc
import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

_SLOW_TO_IMPORT = (
    "actors.service",
    "channels.mail.adapter",
    "channels.slack.adapter",
    "channels.text.twilio",
    "handbell.actions",
    "handbell.cli",
    "handbell.health",
    "handbell.intake",
    "playhouse.migrations",
    "rich.table",
)
_STREAMS = ("stdin", "stdout", "stderr")
_own = threading.local()


def run_handbell(arguments, stdin, cwd, environment, timeout):
    """As `subprocess.run`, with text in and out."""
    if not hasattr(_own, "forker"):
        _own.forker = subprocess.Popen(
            [sys.executable, "-P", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
    with TemporaryDirectory() as folder:
        Path(folder, "stdin").write_text(stdin)
        job = {
            "arguments": arguments,
            "cwd": str(cwd),
            "environment": environment,
            "timeout": timeout,
            "folder": folder,
        }
        _own.forker.stdin.write(json.dumps(job).encode() + b"\n")
        _own.forker.stdin.flush()
        try:
            status = int(_own.forker.stdout.readline())
        except BaseException:
            vars(_own).pop("forker").kill()  # Its late answer would pass for the next one's.
            raise
        output, errors = (Path(folder, name).read_text() for name in _STREAMS[1:])
    return subprocess.CompletedProcess(arguments, status, output, errors)


def _fork_for_each_job():
    """Returns only in a child, with its job."""
    with os.fdopen(os.dup(0)) as jobs, suppress(BrokenPipeError):
        for line in jobs:
            if not (child := os.fork()):
                return json.loads(line)
            os.write(1, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    sys.exit()


def _become_handbell(job):
    for number, name in enumerate(_STREAMS):
        with Path(job["folder"], name).open("w" if number else "r") as file:
            os.dup2(file.fileno(), number)
    os.chdir(job["cwd"])
    os.environ.clear()
    os.environ.update(job["environment"])
    signal.alarm(job["timeout"])
    sys.argv = ["handbell", *job["arguments"]]
    import_module("handbell.cli").main()


if __name__ == "__main__":
    for module in _SLOW_TO_IMPORT:
        import_module(module)
    gc.freeze()
    _become_handbell(_fork_for_each_job())
