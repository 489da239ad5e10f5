"""What a copy of the database holds, and the mail that the tests of it send."""

import base64
import sqlite3
import subprocess
from contextlib import closing

from storage.engine import database

from ..support.postgres import USER, _find_binaries
from ..support.runners import Container


def dump(site, request):
    """As pg_dump or SQLite's own dump gives it."""
    if not site.database_url:
        with closing(sqlite3.connect(database.proxy.obj.database)) as connection:
            return "\n".join(connection.iterdump())
    runner = request.getfixturevalue("postgres")._runner
    if isinstance(runner, Container):
        status, output = runner.run("pg_dump", "-U", USER, site.database_url.rpartition("/")[2])
        assert status == 0, output
        return output
    return subprocess.check_output([_find_binaries() / "pg_dump", site.database_url], text=True)


def found_in(text, secrets):
    """Those that it holds, as they are or as a dump spells an attachment's bytes."""
    text = text.lower()
    return [one for one in secrets if one.lower() in text or one.encode().hex() in text]


def attachment(content, filename="file.txt"):
    encoded = base64.b64encode(content.encode()).decode()
    return {"filename": filename, "content_type": "text/plain", "content_base64": encoded}
