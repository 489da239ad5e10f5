"""Submits a file's requests a few at a time, as an application's processes would."""

import sys
from pathlib import Path

from actors.service import open_service
from handbell import intake
from notices.request import parse_request
from storage.engine.chunks import chunks

if __name__ == "__main__":
    service = open_service()
    for lines in chunks(Path(sys.argv[1]).read_bytes().splitlines(), 7):
        intake.submit_many(service, [parse_request(line) for line in lines])
