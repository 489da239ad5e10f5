"""The throw-away servers can be crashed and restarted, and leave nothing behind."""

from contextlib import closing, contextmanager
from pathlib import Path

import pika
import psutil
import psycopg2
import pytest

from tests.support.runners import image_of
from tests.support.servers import start_postgres, start_prometheus, start_rabbitmq
from tests.support.waiting import free_port, wait_until


@contextmanager
def leaving_nothing_behind(starting):
    before = set(psutil.Process().children(recursive=True))
    with starting as server:
        yield server
        started = set(psutil.Process().children(recursive=True)) - before
        directories = {Path(child.cwd()) for child in set(psutil.Process().children()) - before}
    assert not any(directory.exists() for directory in directories)
    wait_until(lambda: not any(map(is_alive, started)), what="the server's processes to end")


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def sql(url, statement):
    with closing(psycopg2.connect(url)) as connection, connection, connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchone()[0]


@contextmanager
def channel_to(url):
    with pika.BlockingConnection(pika.URLParameters(url)) as connection:
        channel = connection.channel()
        channel.confirm_delivery()
        yield channel


def messages_waiting(url):
    with channel_to(url) as channel:
        return channel.queue_declare("work", durable=True).method.message_count


def publish(url):
    with channel_to(url) as channel:
        channel.queue_declare("work", durable=True)
        channel.basic_publish("", "work", b"hello", pika.BasicProperties(delivery_mode=2))


def test_postgres_keeps_committed_rows_through_a_kill_and_a_stop():
    with leaving_nothing_behind(start_postgres()) as postgres:
        url, other = postgres.new_database(), postgres.new_database()
        sql(url, "CREATE TABLE kept AS SELECT 7 AS n; SELECT 1")
        assert sql(other, "SELECT to_regclass('kept')") is None
        assert sql(url, "SHOW fsync") == "on"

        for interrupt in (postgres.kill, postgres.stop):
            with closing(psycopg2.connect(url)) as held:
                interrupt()
                with pytest.raises(psycopg2.OperationalError):
                    held.cursor().execute("SELECT 1")
            postgres.start()
            assert sql(url, "SELECT n FROM kept") == 7

        postgres.drop_database(url)
        with pytest.raises(psycopg2.OperationalError, match="does not exist"):
            psycopg2.connect(url)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_rabbitmq_keeps_confirmed_messages_unless_restarted_empty():
    with leaving_nothing_behind(start_rabbitmq()) as rabbitmq:
        url, other = rabbitmq.new_vhost(), rabbitmq.new_vhost()
        publish(url)
        publish(rabbitmq.url)
        assert messages_waiting(other) == 0

        rabbitmq.kill()
        rabbitmq.start()
        assert messages_waiting(url) == 1

        rabbitmq.stop()
        rabbitmq.start(empty=True)
        assert messages_waiting(rabbitmq.url) == 0
        assert messages_waiting(rabbitmq.new_vhost()) == 0


def test_prometheus_answers_queries_and_raises_alerts(tmp_path):
    rules = tmp_path / "rules.yml"
    rules.write_text("groups: [{name: test, rules: [{alert: Always, expr: vector(1)}]}]")
    config = f"global: {{evaluation_interval: 100ms}}\nrule_files: ['{rules}']"
    with leaving_nothing_behind(start_prometheus(config)) as prometheus:
        assert prometheus.query("vector(7)")[0]["value"][1] == "7"
        assert wait_until(prometheus.alerts)[0]["labels"]["alertname"] == "Always"


def test_a_server_that_cannot_start_says_why():
    with pytest.raises(RuntimeError, match="no_such_key"), start_prometheus("no_such_key: 1"):
        pass


def test_no_port_is_handed_out_twice():
    assert len({free_port() for _ in range(20)}) == 20


def test_waiting_in_vain_names_what_was_awaited():
    with pytest.raises(AssertionError, match="the kettle"):
        wait_until(lambda: False, timeout=0.01, what="the kettle")


def test_containers_run_the_images_that_compose_pins():
    assert image_of("postgres").startswith("postgres:")
    assert image_of("rabbitmq").startswith("rabbitmq:")
