"""A RabbitMQ that falls silent, blocks publishers, or cannot be used as its URL says."""

import socket
import ssl
from contextlib import closing, suppress
from threading import Thread

import pytest

from actors.runtime import messages, topology
from actors.runtime.rabbit_broker import RabbitBroker
from actors.runtime.rabbit_dead_letters import RabbitDeadLetters
from notices.errors import SetupError, Unavailable

from ..adapters.test_tls import certificate
from ..support.site import Site
from ..support.waiting import free_port, wait_until
from .support import readiness

SHORT = "stack_timeout=1&heartbeat=1"
WAVE = messages.wave("chat", [("dlv_1", "tkt_1")])


def test_a_worker_sends_what_its_silent_consumer_held_and_can_still_stop(tmp_path, to_broker):
    with Site(tmp_path, broker_url=f"{to_broker.url}?{SHORT}") as site:
        site.configure(delivery={"lease_seconds": 600})  # So the sweep repairs nothing.
        worker = site.spawn_worker()
        site.wait_for(site.queue("before"), "delivered")
        to_broker.silence()
        site.wait_for(site.queue("after"), "delivered")
        assert site.texts() == ["before", "after"]
        assert "dropped the connections to the broker" in site.logs()
        with to_broker.silencing_everything():
            worker.terminate()
            assert worker.wait(30) == 0


def test_a_consumer_notices_silence_even_with_no_heartbeats(to_broker):
    consumer = RabbitBroker(f"{to_broker.url}?stack_timeout=1&heartbeat=0").consume("chat", 1, 50)
    assert next(consumer) is None
    to_broker.silence()
    with closing(consumer), pytest.raises(Exception, match="did not answer"):
        list(consumer)


def test_an_errand_ends_when_the_broker_falls_silent(to_broker):
    to_broker.silence_after(b"chat.XQ")
    with pytest.raises(Unavailable, match="did not answer"):
        RabbitDeadLetters(f"{to_broker.url}?stack_timeout=1").counts()


def test_a_publisher_whose_connection_was_closed_makes_another(to_broker):
    with closing(RabbitBroker(to_broker.url)) as broker:
        broker.enqueue(WAVE)
        to_broker.cut()
        broker.enqueue(WAVE)
        wait_until(lambda: broker.depth("chat") == 2)


def test_an_alarm_is_named_while_idle_and_leaves_no_copies(servers, rabbitmq):
    servers.spawn("handbell", "run", ready="serving HTTP")
    elsewhere = rabbitmq.new_vhost()
    with closing(RabbitBroker(elsewhere)) as broker:
        broker.enqueue(WAVE)
        assert readiness(servers) == "ok"
        with rabbitmq.alarm():
            for _ in range(3):
                with pytest.raises(Unavailable):
                    broker.enqueue(WAVE)
            assert "memory or disk alarm" in servers.cli("check", exit=1).stdout
            wait_until(lambda: "memory or disk alarm" in readiness(servers))
            id = servers.queue()
        servers.wait_for(id, "delivered")
        assert broker.depth("chat") <= 2  # The one that first met the alarm may arrive.
    rabbitmq.drop_vhost(elsewhere)
    assert readiness(servers) == "ok"


def test_serve_needs_no_broker(tmp_path):
    with Site(tmp_path, broker_url=f"amqp://127.0.0.1:{free_port()}/") as site:
        site.spawn("handbell", "serve", ready="serving HTTP")
        assert readiness(site) == "ok"


def test_an_untrusted_certificate_is_named(tmp_path):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate(tmp_path))

    def shake_hands():
        with suppress(OSError):
            context.wrap_socket(listener.accept()[0], server_side=True).close()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        Thread(target=shake_hands, daemon=True).start()
        with pytest.raises(Unavailable, match=r"certificate is not trusted \(self.signed"):
            RabbitDeadLetters(f"amqps://127.0.0.1:{listener.getsockname()[1]}/").counts()


def test_a_list_of_urls_is_refused_by_name():
    one = f"amqp://ada:se;cret@127.0.0.1:{free_port()}/handbell"
    assert topology.parameters(one).credentials.password == "se;cret"
    with pytest.raises(SetupError, match="several URLs") as refusal:
        topology.parameters(f"{one};{one}")
    assert "cret" not in str(refusal.value)
