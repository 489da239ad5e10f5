"""The stacks that keep no records. Run as a program, each publishes a file of requests.

The provider's address comes from the environment, with no default.
"""

import json
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

SLACK_URL = os.environ["BENCH_SLACK_URL"]
TOKEN = os.environ["BENCH_SLACK_TOKEN"]
ROOM = os.environ["BENCH_SLACK_ROOM"]
BROKER_URL = os.environ["BENCH_BROKER_URL"]

_PUBLISHERS = 8


def texts() -> list[str]:
    lines = Path(sys.argv[1]).read_text().splitlines()
    return [json.loads(line)["data"]["text"] for line in lines]


def publish(send_each: Callable[[list[T]], None], every: list[T]) -> None:
    """Neither library can wait for many confirms at once, so several threads share the file."""
    with ThreadPoolExecutor(_PUBLISHERS) as pool:
        list(pool.map(send_each, [every[first::_PUBLISHERS] for first in range(_PUBLISHERS)]))
