"""Ids that sort in the order they were made, so that no insert waits for a sequence. They are no
secret: access rests on keys and signatures."""

import random
import threading
import time

_lock = threading.Lock()
_last_microsecond = 0


def new_id(prefix: str) -> str:
    global _last_microsecond
    with _lock:
        microsecond = _last_microsecond = max(_last_microsecond + 1, time.time_ns() // 1000)
    return f"{prefix}_{microsecond:014x}{random.getrandbits(40):010x}"


def first_id_at(prefix: str, moment: float) -> str:
    """A lower bound for every id made from that moment on."""
    return f"{prefix}_{int(moment * 1e6):014x}"


def new_attempt_id(delivery_id: str) -> str:
    # It names its delivery, so a provider that echoes it long afterwards needs no table.
    return f"{delivery_id}.{random.getrandbits(40):010x}"


def delivery_of(attempt_id: str) -> str:
    return attempt_id.partition(".")[0]
