from contextlib import closing, contextmanager

import httpx
import psycopg2

from ..support.relay import on_port


@contextmanager
def outsider(postgres, url):
    """A cursor on the same database that passes through no relay or pooler."""
    with closing(psycopg2.connect(on_port(url, postgres.port))) as connection:
        connection.autocommit = True
        yield connection.cursor()


def count(cursor, rows):
    cursor.execute(f"SELECT count(*) FROM {rows}")
    return cursor.fetchone()[0]


def readiness(site):
    """`ok`, or the cause."""
    answer = httpx.get(f"{site.http_url}/readyz", trust_env=False, timeout=30)
    assert answer.status_code in (200, 503)
    return answer.json()["detail" if answer.is_error else "status"]
