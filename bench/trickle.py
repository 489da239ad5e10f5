"""Submits a file's requests one by one, and prints when each was committed and when it began.

A second argument gives the mean seconds between them.
"""

import random
import sys
import time
from pathlib import Path

from actors.service import open_service
from handbell import intake
from notices.request import parse_request


def main() -> None:
    service = open_service()
    requests = [parse_request(line) for line in Path(sys.argv[1]).read_bytes().splitlines()]
    intake.preview(service, requests[0])  # Compiles the template.
    mean_gap = float(sys.argv[2]) if sys.argv[2:] else 0.04
    gaps = random.Random(0)  # Uneven, so as not to fall in step with a poll.
    for request in requests:
        time.sleep(mean_gap * gaps.uniform(0.5, 1.5))
        began_at = time.time()
        intake.submit(service, request)
        print(time.time(), began_at)


if __name__ == "__main__":
    main()
