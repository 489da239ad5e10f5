"""Databases that are migrated once, for each test to copy.

Neither kind of copy is taken for a restore: PostgreSQL copies a template's files as they are, and
SQLite's count of claims goes along. The copies share whatever a migration makes at random, so a
test that needs an unrelated installation makes a `Site` of its own, which migrates afresh.
"""

import shutil
import subprocess
import sys
from contextlib import contextmanager

_MIGRATE = """
import sys
from storage.engine import database, schema
database.open_database(sys.argv[1])
schema.migrate()
database.close_database()
"""


class SqliteTemplate:
    def __init__(self, folder):
        self._folder = folder / ".handbell"
        _migrate(f"sqlite:///{self._folder / 'handbell.db'}")

    def copy_into(self, folder):
        shutil.copytree(self._folder, folder / ".handbell")


class PostgresTemplate:
    def __init__(self, server):
        self._server = server
        self._used = []
        _migrate(server.new_database("migrated"))

    @contextmanager
    def copy(self):
        """Copies are slow to delete once they reach the disk, so each goes as the next is made.

        Any sooner, and the server would wait for its last connections to end.
        """
        while self._used:
            self._server.drop_database(self._used.pop())
        url = self._server.new_database(template="migrated")
        yield url
        self._used.append(url)


def _migrate(url):
    """In another process, because this one's storage may belong to a site already."""
    subprocess.run([sys.executable, "-c", _MIGRATE, url], check=True)
