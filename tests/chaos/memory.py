"""Follows the resident memory of Handbell's processes, and says whether it stays flat."""

import time
from collections import defaultdict
from contextlib import suppress
from statistics import median
from typing import NamedTuple

import psutil

SHORTEST_SECONDS = 300  # In less, a leak cannot be told from caches that are still filling.
MOST_GROWTH = 0.05  # From the second quarter of a life to the last. The first is for warming up.


class Sample(NamedTuple):
    at: float
    process_id: int
    megabytes: float


class Course(NamedTuple):
    quarters: list[float]  # The median of each.
    peak: float
    verdict: str

    def __str__(self):
        quarters = " ".join(f"{one:.1f}" for one in self.quarters)
        return f"{quarters} MB, peak {self.peak:.1f} MB: {self.verdict}"


class Memory:
    def __init__(self):
        self._samples = defaultdict(list)
        self._next_at = 0

    def tend(self, process_ids):
        if (now := time.monotonic()) < self._next_at:
            return
        self._next_at = now + 1
        for name, ids in process_ids().items():
            with suppress(psutil.NoSuchProcess):
                if sizes := [(psutil.Process(id).memory_info().rss / 1e6, id) for id in ids]:
                    megabytes, id = max(sizes)
                    self._samples[name].append(Sample(now, id, megabytes))

    def courses(self):
        return {name: course_of(samples) for name, samples in self._samples.items()}


def course_of(samples):
    sizes = [one.megabytes for one in samples]
    parts = (sizes[len(sizes) * n // 4 : len(sizes) * (n + 1) // 4] for n in range(4))
    quarters = [median(part) for part in parts if part]
    if len({one.process_id for one in samples}) > 1:
        verdict = "not judged, as it was replaced"
    elif samples[-1].at - samples[0].at < SHORTEST_SECONDS:
        verdict = f"not judged, as the run was under {SHORTEST_SECONDS} s"
    else:
        verdict = "grows" if quarters[3] > quarters[1] * (1 + MOST_GROWTH) else "flat"
    return Course(quarters, max(sizes), verdict)
