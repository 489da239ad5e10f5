"""A database that answers but cannot do the job is named, and left as soon as it can be."""

import resource
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psutil
import pytest

from notices.errors import SetupError, Unavailable
from storage import last_times
from storage.engine import database, sqlite

from ..support.relay import on_port
from ..support.servers import start_pgbouncer, start_postgres
from ..support.site import Site
from ..support.waiting import wait_until
from .support import count, outsider, readiness


def test_a_standby_is_named_and_left(relayed, to_database, postgres):
    name = urlsplit(relayed.database_url).path[1:]
    relayed.spawn("handbell", "run", ready="serving HTTP")
    with start_postgres() as standby:
        relayed.cli("migrate", HANDBELL_DATABASE_URL=standby.new_database(name))
        standby.become_a_standby()
        with to_database.leading_to(standby.port):
            assert "standby" in relayed.cli("check", exit=1).stdout
            wait_until(lambda: "standby" in readiness(relayed))
        wait_until(lambda: readiness(relayed) == "ok")
        relayed.wait_for(relayed.queue(), "delivered")

        both = on_port(to_database.url, f"{standby.port},127.0.0.1:{postgres.port}")
        database.open_database(both)
        database.require_writable()


def test_a_read_only_database_is_named_and_can_still_be_read(relayed, to_database, postgres):
    name = urlsplit(relayed.database_url).path[1:]
    relayed.spawn("handbell", "serve", ready="serving HTTP")
    assert readiness(relayed) == "ok"
    with outsider(postgres, relayed.database_url) as other:
        other.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
        to_database.cut()
        assert "read-only" in readiness(relayed)
        assert "read-only" in relayed.cli("check", exit=1).stdout
        with pytest.raises(Unavailable, match="read-only"):
            relayed.queue()
        assert database.now()
        other.execute(f"ALTER DATABASE {name} RESET default_transaction_read_only")
    assert readiness(relayed) == "ok"
    assert relayed.queue()


def test_a_connection_that_turns_read_only_is_dropped(relayed, caplog):
    database.rows("SET default_transaction_read_only = on; SELECT 1")
    with pytest.raises(Unavailable, match="read-only"):
        relayed.queue()
    assert relayed.queue()
    assert "dropped the connections to the database" in caplog.text


def test_a_disk_that_takes_no_more_is_named(embedded):
    server = embedded.spawn("handbell", "serve", ready="serving HTTP")
    most = resource.RLIM_INFINITY
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (64 * 1024, most))
    assert "full" in readiness(embedded)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (most, most))
    wait_until(lambda: readiness(embedded) == "ok")


def test_a_write_that_found_sqlite_full_fails_the_probe_too(embedded):
    database.require_writable()
    with database.connected():
        database.rows("PRAGMA max_page_count = 1")
        with pytest.raises(Unavailable, match="disk is full"):
            embedded.queue_many([f"{n}" * 1000 for n in range(100)])
    with pytest.raises(Unavailable, match="disk is full"):
        database.require_writable()


def test_many_probes_make_one_write(store):
    database.require_writable()
    written_at = last_times.get("write_probe")
    for _ in range(5):
        database.require_writable()
    assert written_at and last_times.get("write_probe") == written_at


def test_probes_of_a_database_that_hangs_share_one_thread(relayed, postgres):
    server = psutil.Process(relayed.spawn("handbell", "serve", ready="serving HTTP").pid)
    assert readiness(relayed) == "ok"
    threads = server.num_threads()
    with outsider(postgres, relayed.database_url) as other, ThreadPoolExecutor(8) as callers:
        other.execute("BEGIN; LOCK TABLE schema_migration")
        assert all("did not answer" in one for one in callers.map(readiness, [relayed] * 8))
        assert count(other, "pg_locks WHERE NOT granted") == 1
    assert server.num_threads() <= threads + 2


@pytest.mark.parametrize("round_robin", [0, 1])
def test_a_pooler_in_transaction_mode_is_refused(relayed, round_robin):
    settings = {"server_round_robin": round_robin, "min_pool_size": 3 * round_robin}
    with start_pgbouncer(relayed.database_url, "transaction", **settings) as url:
        done = relayed.cli("status", exit=1, HANDBELL_DATABASE_URL=url)
    assert "pooler in transaction mode" in done.stderr


def test_a_pooler_in_session_mode_works(tmp_path, postgres):
    with (
        start_pgbouncer(postgres.new_database(), "session") as url,
        Site(tmp_path, f"{url}?connect_timeout=1") as site,
        site.worker(),
    ):
        site.queue_many("abcdefgh")
        site.wait_until_settled()
        assert database.rows("SELECT 7 FROM pg_sleep(1.7)") == [(7,)]
        database.require_writable()
    assert sorted(site.texts()) == list("abcdefgh")


def test_too_old_a_sqlite_is_refused():
    sqlite.require_version((3, 35, 0))
    with pytest.raises(SetupError, match=r"has SQLite 3\.34\.1, and Handbell needs 3\.35\.0"):
        sqlite.require_version((3, 34, 1))
