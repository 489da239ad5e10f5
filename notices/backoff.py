"""How long to wait before trying, or asking, again."""

import random

MAX_ATTEMPTS = 8
# A worker's death is seldom the fault of the message in its hand, so the message gets another
# attempt. This bounds that, for the message that is at fault.
MAX_EXTRA_ATTEMPTS = 16
JITTER = 0.2


def doubling(base: float, steps: int, cap: float) -> float:
    return min(base * (1 << min(steps, 40)), cap)


def retry_wait(attempt: int, base: float, cap: float, provider_delay: float | None = None) -> float:
    """Seconds between failed attempt number `attempt` and the next."""
    wait = doubling(base, attempt - 1, cap) * random.uniform(1 - JITTER, 1 + JITTER)
    return max(wait, provider_delay or 0)
