"""How long to wait before trying, or asking, again."""

import random

MAX_ATTEMPTS = 8
JITTER = 0.2


def doubling(base: float, steps: int, cap: float) -> float:
    return min(base * (1 << min(steps, 40)), cap)


def retry_wait(attempt: int, base: float, cap: float, provider_delay: float | None = None) -> float:
    """Seconds between failed attempt number `attempt` and the next."""
    wait = doubling(base, attempt - 1, cap) * random.uniform(1 - JITTER, 1 + JITTER)
    return max(wait, provider_delay or 0)
