"""Connections to PostgreSQL that a proxy keeps open but no longer forwards."""

import signal
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from notices.errors import Unavailable
from storage.engine import database, schema

from ..support.site import Site
from ..support.waiting import wait_until
from .support import count, outsider

OURS = "pg_stat_activity WHERE application_name = 'handbell' AND datname = current_database()"
DROPPED = "dropped the connections to the database"


def fill_the_pool():
    together = Barrier(10)

    def borrow(_):
        with database.connected():
            together.wait()

    with ThreadPoolExecutor(10) as threads:
        list(threads.map(borrow, range(10)))


def test_a_worker_drops_silent_connections_and_listens_and_sends_again(
    relayed, to_database, postgres
):
    worker = relayed.spawn_worker()
    relayed.wait_for(relayed.queue("before"), "delivered")
    with outsider(postgres, relayed.database_url) as other:
        other.execute("SELECT now()::text")
        [since] = other.fetchone()
        to_database.silence()
        database.close_database()  # This process is not the one on trial.
        relayed.wait_for(relayed.queue("after"), "delivered")
        listeners = f"{OURS} AND query IN ('LISTEN handbell_work', 'SELECT 1')"
        wait_until(lambda: count(other, f"{listeners} AND backend_start > '{since}'"))
    assert relayed.texts() == ["before", "after"]
    assert DROPPED in relayed.logs() and worker.poll() is None


def test_ten_silent_connections_cost_one_deadline_and_leave_nothing_on_the_server(
    relayed, to_database, postgres
):
    fill_the_pool()
    to_database.silence()
    with pytest.raises(Unavailable, match="did not answer within"):
        database.now()
    with outsider(postgres, relayed.database_url) as other:
        wait_until(lambda: not count(other, OURS))
    assert database.now()


def test_the_locks_of_a_silent_connection_are_freed(relayed, to_database, postgres):
    with pytest.raises(Unavailable, match="did not answer within"), database.transaction():
        database.rows("SET LOCAL idle_in_transaction_session_timeout = 0; SELECT 1")
        to_database.silence_after(b"pg_advisory_xact_lock")
        database.execute(*database.exclusive(9, [9]))
    with outsider(postgres, relayed.database_url) as other:
        wait_until(lambda: not count(other, "pg_locks WHERE classid = 9"))


def test_locks_that_a_total_silence_left_are_freed_by_the_next_good_connection(
    relayed, to_database, postgres
):
    with pytest.raises(Unavailable, match="did not answer within"), database.transaction():
        database.rows("SET LOCAL idle_in_transaction_session_timeout = 0; SELECT 1")
        database.execute(*database.exclusive(9, [9]))
        with to_database.silencing_everything():
            database.now()
    with outsider(postgres, relayed.database_url) as other:
        assert count(other, "pg_locks WHERE classid = 9")
        assert database.now()
        wait_until(lambda: not count(other, "pg_locks WHERE classid = 9"))


def test_calls_end_though_new_connections_are_silent_too(relayed, to_database):
    fill_the_pool()
    with to_database.silencing_everything(), ThreadPoolExecutor(12) as threads:
        calls = [threads.submit(database.now) for _ in range(12)]
        assert all(isinstance(call.exception(), Unavailable) for call in calls)
    assert database.now()


def test_a_statement_that_the_server_is_working_on_is_not_cut_short(postgres):
    url = postgres.new_database()
    name = url.rpartition("/")[2]
    with outsider(postgres, url) as other:
        other.execute(f"CREATE ROLE {name}_owner; CREATE USER {name} IN ROLE {name}_owner")
        other.execute(f"ALTER USER {name} SET role = {name}_owner")
    database.open_database(f"{url}?connect_timeout=1&user={name}")
    assert database.rows("SELECT current_user FROM pg_sleep(1.7)") == [(f"{name}_owner",)]
    database.close_database()


def test_a_migration_waits_for_its_lock_past_every_limit(tmp_path, postgres):
    options = "connect_timeout=1&options=-clock_timeout%3D900%20-cstatement_timeout%3D900"
    url = postgres.new_database()
    with Site(tmp_path, url), outsider(postgres, url) as other, ThreadPoolExecutor(1) as thread:
        database.open_database(f"{url}?{options}")
        other.execute("SELECT pg_advisory_lock(0, 0)")
        migration = thread.submit(schema.migrate)
        waiting = f"{OURS} AND wait_event = 'advisory' AND query_start < now() - interval '1.7s'"
        wait_until(lambda: migration.done() or count(other, waiting))
        other.execute("SELECT pg_advisory_unlock(0, 0)")
        assert migration.result() == []


def test_a_migration_that_is_cut_off_ends_and_frees_its_lock(relayed, to_database):
    to_database.silence_after(b"pg_advisory_lock")
    assert "did not answer" in relayed.cli("migrate", exit=1).stderr
    assert schema.migrate() == []


def test_a_process_frozen_during_a_call_reads_its_answer_on_waking(relayed, postgres):
    with outsider(postgres, relayed.database_url) as other:
        other.execute("BEGIN; LOCK TABLE schema_migration")
        command = relayed.spawn("handbell", "status", ready=None)
        wait_until(lambda: count(other, "pg_locks WHERE NOT granted"))
        command.send_signal(signal.SIGSTOP)
        other.execute("COMMIT; SELECT pg_sleep(1.5)")
        command.send_signal(signal.SIGCONT)
    assert command.wait() == 0, relayed.logs()
