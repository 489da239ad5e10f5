"""Remembers which ids a file has named, in a temporary file so that memory stays flat.

It holds hashes alone, and SQLite deletes it however the process ends.
"""

import json
import sqlite3
from collections.abc import Hashable, Iterable, Sequence

_KNOWN = "SELECT id, line, content FROM seen WHERE id IN (SELECT value FROM json_each(?))"


class SeenRows:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE seen (id INTEGER PRIMARY KEY, line INT, content INT)")

    def close(self) -> None:
        self._db.close()

    def add(self, rows: Iterable[tuple[str, int, Hashable]]) -> None:
        """Takes ids with their lines and contents. Only the first with each id is kept."""
        hashed = [(hash(id), line, hash(content)) for id, line, content in rows]
        with self._db:
            self._db.executemany("INSERT OR IGNORE INTO seen VALUES (?, ?, ?)", hashed)

    def firsts(self, ids: Iterable[str]) -> dict[str, tuple[int, int]]:
        """For each that was added, its line and the hash of its content."""
        by_hash = {hash(id): id for id in ids}
        known = self._db.execute(_KNOWN, [json.dumps(list(by_hash))])
        return {by_hash[id]: (line, content) for id, line, content in known}

    def contradictions(self, rows: Sequence[tuple[str, int, Hashable]]) -> dict[int, int]:
        """Takes ids with their lines and contents.

        Gives, for each line that differs from the first with its id, that first line.
        """
        self.add(rows)
        first = self.firsts(id for id, _, _ in rows)
        return {line: first[id][0] for id, line, content in rows if first[id][1] != hash(content)}
