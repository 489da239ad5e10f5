"""Calls through the proxy that HTTPS_PROXY names."""

import select
import socket
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.service import load_service
from channels.conformance.provider import Provider, Reply, drip_after, hang_up_after
from channels.proxy import proxy_for
from channels.transport import basic_auth
from notices.errors import SetupError
from notices.outcome import Kind, Outcome

from ..support.waiting import wait_until
from .support import attempt, slack_adapter

PASSWORD = "hunter2"


def tunnel_to(port):
    def behave(exchange):
        with socket.create_connection(("127.0.0.1", port)) as far, suppress(OSError):
            exchange.socket.sendall(b"HTTP/1.1 200 Connected\r\n\r\n")
            other = {far: exchange.socket, exchange.socket: far}
            while not exchange.closing.is_set():
                for end in select.select(list(other), [], [], 0.05)[0]:
                    other[end].sendall(end.recv(65536))

    return behave


def test_https_goes_through_the_proxy_which_never_sees_the_token(trusted, monkeypatch):
    server, adapter = trusted
    with Provider(tunnel_to(server.server_port)).listen() as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"http://ada:p%40ss@127.0.0.1:{proxy.port}")
        assert adapter.send(attempt()).kind is Kind.ACCEPTED
    [connect] = proxy.requests
    assert connect.target == f"127.0.0.1:{server.server_port}"
    assert connect.headers["Proxy-Authorization"] == basic_auth("ada", "p@ss")
    assert "Bearer" not in connect.quoted()


def test_a_proxy_that_refuses_means_not_sent_and_no_proxy_avoids_it(trusted, monkeypatch):
    server, adapter = trusted
    with Provider(Reply(502)).listen() as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        assert adapter.send(attempt()) == Outcome(Kind.RETRY, "connection_failed")
        assert not server.callers
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        assert adapter.send(attempt()).kind is Kind.ACCEPTED


@pytest.mark.parametrize(
    ("behaviour", "outcome"),
    [
        (Reply(407), Outcome(Kind.BLOCKED, "proxy_login_refused")),
        (Reply(403), Outcome(Kind.RETRY, "proxy_refused")),
        (hang_up_after(b"HTTP/1.1 200 OK\r\n"), Outcome(Kind.RETRY, "connection_failed")),
        (hang_up_after(b"SSH-2.0\r\n\r\n"), Outcome(Kind.RETRY, "connection_failed")),
        (drip_after(b"HTTP/1.1 200 OK\r\nX: "), Outcome(Kind.RETRY, "connect_timeout")),
    ],
    ids=["wrong login", "forbidden", "cut short", "not HTTP", "endless"],
)
def test_a_tunnel_that_does_not_open_is_named_and_closed(trusted, monkeypatch, behaviour, outcome):
    server, adapter = trusted
    with Provider(behaviour).listen() as proxy:
        monkeypatch.setenv("https_proxy", f" 127.0.0.1:{proxy.port}\n")
        assert adapter.send(attempt(seconds=1)) == outcome
        wait_until(lambda: proxy.connections[0].fileno() < 0, 5, "the connection to be closed")
    assert not server.callers


def test_an_ipv6_address_is_asked_for_in_brackets(monkeypatch):
    with Provider(Reply(502)).listen() as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        slack_adapter(f"https://[::1]:{proxy.port}/api/").send(attempt())
    [connect] = proxy.requests
    assert connect.target == connect.headers["Host"] == f"[::1]:{proxy.port}"


@pytest.mark.parametrize("scheme", ["https", "socks5"])
def test_a_proxy_of_another_kind_is_never_sent_its_password(trusted, monkeypatch, scheme):
    server, adapter = trusted
    with Provider(Reply(502)).listen() as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"{scheme}://ada:{PASSWORD}@127.0.0.1:{proxy.port}")
        outcome = adapter.send(attempt())
    assert not proxy.connections
    assert (outcome, server.callers) == (Outcome(Kind.BLOCKED, "unusable_proxy"), [])


@pytest.mark.parametrize("command", ["run", "reconcile", "check"])
def test_an_unusable_proxy_stops_what_calls_providers(embedded, command):
    embedded.configure(channels={"slack": {"base_url": "https://127.0.0.1:1/api/"}})
    proxy = f"socks5://ada:{PASSWORD}@127.0.0.1:1"
    process = embedded.spawn("handbell", command, ready=None, https_proxy=proxy, no_proxy="")
    assert process.wait(20) == 1
    [line] = process.log.read_text().splitlines()
    assert line.startswith("handbell: https_proxy is a socks5:// proxy")
    assert PASSWORD not in line


def test_an_unusable_proxy_stops_nothing_that_would_not_use_it(embedded):
    embedded.environment["https_proxy"] = "socks5://127.0.0.1:1"
    load_service(embedded.environment).require_secrets()  # Plain HTTP takes no proxy.
    embedded.configure(channels={"hq": {"base_url": "https://127.0.0.1:1/api/"}})
    load_service(embedded.environment | {"no_proxy": "127.0.0.1"}).require_secrets()
    embedded.cli("send", "alert", "--room", "ops", "--data", "text=hello", no_proxy="")


def chosen(url, proxy="proxy.test:3128", **more):
    return proxy_for(url, {"HTTPS_PROXY": proxy, **more})


@pytest.mark.parametrize(
    "proxy",
    [
        "https://ada:{}@proxy.test",
        "SOCKS5H://ada:{}@proxy.test:1080",
        "{}://proxy.test",
        "http://ada:{}/x@proxy.test",
        "http://ada:12/{}@proxy.test",
        "http://ada:12#{}@proxy.test",
        "http://ada:{}",
        "http://ada:{}@",
        "http://ada:{}@[::1",
        "http://ada:{}@proxy.test:99999",
        "http://ada:{}@proxy.test:0",
        "http://ada:{}@proxy test",
        '"http://ada:{}@proxy.test"',
    ],
)
def test_a_bad_proxy_is_refused_by_name_without_its_password(proxy):
    with pytest.raises(SetupError, match=r"^HTTPS_PROXY .*http://") as raised:
        chosen("https://api.test", proxy.format(PASSWORD))
    assert PASSWORD not in str(raised.value)


@pytest.mark.parametrize(
    ("proxy", "address"),
    [
        ("proxy.test", ("proxy.test", 80)),
        ("HTTP://proxy.test:3128/", ("proxy.test", 3128)),
        (f"ada:{PASSWORD}@[::1]:3128", ("::1", 3128)),
    ],
)
def test_the_usual_spellings_of_a_proxy_are_understood(proxy, address):
    found = chosen("https://api.test", proxy)
    assert (found.host, found.port) == address
    assert PASSWORD not in repr(found)


@pytest.mark.parametrize(
    ("host", "matching", "others"),
    [
        (
            "api.chat.test",
            "* chat.test .chat.test *.chat.test API.Chat.Test chat.test. chat.test:443",
            "hat.test api.chat chat.test:8443 10.0.0.0/8 . :443",
        ),
        ("chat.test:8443", "chat.test .chat.test chat.test:8443", "chat.test:443 api.chat.test"),
        ("10.1.2.3", "10.1.2.3 10.1.2.3:443 10.0.0.0/8 10.1.2.9/24", "2.3 10.2.0.0/16 ::/0"),
        ("[fd00::1]", "fd00::1 [fd00::1] [FD00:0::1]:443 fd00::/8", "fd00::2 [fd00::1]:80 ::1"),
    ],
)
def test_no_proxy_takes_names_domains_ports_and_networks(host, matching, others):
    url = f"https://{host}/api/"
    for entry in matching.split():
        for listed in (entry, f"localhost, {entry},", f"localhost {entry}\n"):
            assert chosen(url, NO_PROXY=listed) is None, listed
    assert chosen(url, NO_PROXY=others)


def test_the_lower_case_variables_win():
    assert chosen("https://api.test", https_proxy="other.test").host == "other.test"
    assert chosen("https://api.test", https_proxy="") is None
    assert chosen("https://api.test", NO_PROXY="*", no_proxy="")


PARTS = ["http", "://", "::1", "80", *":@/[]a.%*,é²℀\n\udce9"]
SETTINGS = st.lists(st.sampled_from(PARTS), max_size=9).map("".join)


@given(SETTINGS, SETTINGS)
def test_any_setting_gives_a_choice_or_a_named_refusal(proxy, no_proxy):
    with suppress(SetupError):
        chosen("https://api.test", proxy, NO_PROXY=no_proxy)
