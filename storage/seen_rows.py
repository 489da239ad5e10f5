"""Remembers which ids a file has named, in a temporary file so that memory stays flat.

It holds hashes alone, and SQLite deletes it however the process ends.
"""

import json
import sqlite3
from collections.abc import Hashable, Sequence

_KNOWN = "SELECT id, line, content FROM seen WHERE id IN (SELECT value FROM json_each(?))"


class SeenRows:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE seen (id INTEGER PRIMARY KEY, line INT, content INT)")

    def close(self) -> None:
        self._db.close()

    def contradictions(self, rows: Sequence[tuple[str, int, Hashable]]) -> dict[int, int]:
        """Takes ids with their lines and contents.

        Gives, for each line that differs from the first with its id, that first line.
        """
        hashed = [(hash(id), line, hash(content)) for id, line, content in rows]
        known = self._db.execute(_KNOWN, [json.dumps([row[0] for row in hashed])])
        first = {row[0]: row for row in known}
        with self._db:
            self._db.executemany("INSERT OR IGNORE INTO seen VALUES (?, ?, ?)", hashed)
        return {
            row[1]: earlier[1]
            for row in hashed
            if (earlier := first.setdefault(row[0], row))[2] != row[2]
        }
