"""A call is made inside its lease, and no setting keeps it from being made."""

import time

import pytest

from channels.adapter import Adapter
from channels.transport import Transport
from channels.untrusted_adapter import UntrustedAdapter
from handbell.standins import faults

from ..recovery import crashes
from ..support.waiting import free_port
from .support import connect


def test_a_slow_opening_leaves_the_post_a_lease_of_its_own(store):
    store.configure(delivery={"call_timeout_seconds": 15, "lease_seconds": 16})
    connect(store, "default")
    store.slack.fail(faults.Drip(1.2), times=None, method="conversations.open")
    id = store.queue(type="chat", to=[{"person": "u1", "slack_user": "U1"}])
    with store.worker():
        delivery = store.wait_for(id, "delivered", timeout=10)
    assert store.events(id) == ["queued", "sending", "delivered"]
    assert delivery.attempt.lease_until >= store.slack.posts[0].at + 10


def test_a_lease_that_barely_exceeds_the_timeout_still_sends(embedded):
    embedded.configure(delivery={"call_timeout_seconds": 15, "lease_seconds": 15.0001})
    with embedded.worker():
        id = embedded.wait_for(embedded.queue(), "delivered", timeout=10).id
    assert embedded.events(id) == ["queued", "sending", "delivered"]


def test_no_call_starts_that_its_lease_would_not_cover_and_the_next_try_waits(store):
    store.configure(delivery={"retry_base_seconds": None})
    delivery = crashes.send_by_stage(store, seconds_left=1)
    assert not store.slack.calls
    assert (delivery.status, delivery.attempts) == ("queued", 0)
    assert delivery.due_at >= delivery.updated_at + 1


def test_time_that_the_machine_was_suspended_counts_against_the_lease(embedded):
    delivery = crashes.send_by_stage(embedded, suspended_for=3600)
    assert (delivery.status, embedded.slack.calls) == ("queued", [])


def test_nothing_is_written_after_a_suspension_in_mid_call(embedded, monkeypatch):
    class Suspended(Clumsy):
        def send(self, attempt):
            awake = time.time
            monkeypatch.setattr(time, "time", lambda: awake() + 3600)
            return super().send(attempt)

    crashes.send_by_stage(embedded, UntrustedAdapter(Suspended(embedded.slack.url)))
    assert not embedded.slack.calls


class Clumsy(Adapter):
    """Makes a request to each address, and then raises."""

    def __init__(self, *urls):
        self._transports = [Transport(url) for url in urls]

    def address_of(self, recipient):
        return "somewhere"

    def send(self, attempt):
        for transport in self._transports:
            transport.request("POST", "chat.postMessage", {}, b"{}", attempt.deadline)
        raise RuntimeError(attempt.text)


@pytest.mark.parametrize(
    "wrap", [UntrustedAdapter, lambda built_in: built_in], ids=["plugin", "built in"]
)
@pytest.mark.parametrize(("requests", "status"), [(0, "queued"), (1, "ambiguous")])
def test_an_adapters_exception_counts_as_not_sent_only_if_nothing_was_written(
    embedded, wrap, requests, status
):
    delivery = crashes.send_by_stage(embedded, wrap(Clumsy(*[embedded.slack.url] * requests)))
    assert (delivery.status, delivery.reason, delivery.attempts) == (status, "adapter_error", 1)


@pytest.mark.parametrize(("earlier", "status"), [(0, "queued"), (1, "ambiguous")])
def test_a_refused_connection_that_escapes_after_an_earlier_request_is_unknown(
    embedded, earlier, status
):
    urls = [*[embedded.slack.url] * earlier, f"http://127.0.0.1:{free_port()}"]
    delivery = crashes.send_by_stage(embedded, UntrustedAdapter(Clumsy(*urls)))
    assert (delivery.status, delivery.reason) == (status, "connection_refused")
