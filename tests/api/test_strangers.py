"""Calls with no key cannot take what those with one need."""

import select
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psycopg2
import pytest

from handbell.http.pacing import Turns
from storage import counters
from storage.access import keys

from ..support.site import BIN, Site
from ..support.waiting import wait_until
from .support import Caller, answer, connect, head, problem, served
from .test_callbacks import PUBLIC_URL, call_back, receipt, sent

FORGED = head("POST /hooks/twilio", None, "X-Twilio-Signature: a", "Content-Length: 3") + b"a=b"
WRONG_KEY = head("GET /v1/deliveries", None, "Authorization: Bearer hb_wrong")
WRONG_SIGN_IN = head("POST /sign-in", None, "Content-Length: 5") + b"key=a"
WRONG_SESSION = head("GET /deliveries", None, "Cookie: handbell_session=a")


@pytest.fixture
def site(tmp_path, postgres):
    with Site(tmp_path, postgres.new_database()) as site:
        site.configure(http={"public_url": PUBLIC_URL}, delivery={"sweep_seconds": 600})
        site.twilio.receipts = ()
        yield site


def send_all(site, stack, calls):
    connections = [stack.enter_context(connect(site)) for _ in calls]
    for connection, raw in zip(connections, calls, strict=True):
        connection.sendall(raw)
    return connections


def refused_callbacks():
    return counters.totals().get(("refused_callbacks",))


def waiting_for_a_lock(site):
    sql = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = "
    return len(site.sql(sql + "current_database()"))


def test_wrong_keys_and_sessions_take_two_threads_and_leave_the_rest(site):
    delivery = sent(site)
    with served(site) as api, ExitStack() as stack:
        api.acme.submit()
        with closing(psycopg2.connect(site.database_url)) as other:
            other.cursor().execute("LOCK TABLE sessions")
            calls = [WRONG_SESSION] * 12 + [WRONG_KEY, WRONG_SIGN_IN] * 6
            strangers = send_all(site, stack, calls)
            wait_until(lambda: waiting_for_a_lock(site) >= 2)
            api.acme.timeout = api.nobody.timeout = 15
            api.acme.submit()
            call_back(api, delivery.attempt.id, receipt(delivery, "delivered")).raise_for_status()
            assert waiting_for_a_lock(site) == 2
        assert [answer(one)[0] for one in strangers] == [303] * 12 + [401] * 12
    assert site.delivery(delivery.id).status == "delivered"


def test_forged_callbacks_wait_for_no_write_and_are_all_counted(site):
    with served(site) as api, ExitStack() as stack:
        with closing(psycopg2.connect(site.database_url)) as other:
            other.cursor().execute("LOCK TABLE counters IN EXCLUSIVE MODE")
            forged = send_all(site, stack, [FORGED] * 40)
            assert {answer(one)[0] for one in forged} == {403}
            assert api.acme.read("/v1/deliveries")["items"] == []
        wait_until(lambda: refused_callbacks() == 40)
        problem(api.nobody.post("/hooks/twilio", content="a" * 100_000), 413)
    assert refused_callbacks() == 41  # Stopping writes what is left.


def test_keys_signatures_and_probes_are_answered_while_strangers_wait_their_turn(site):
    delivery = sent(site)
    with served(site) as api, ExitStack() as stack, ThreadPoolExecutor(3) as pool:
        began = time.monotonic()
        strangers = send_all(site, stack, [FORGED, WRONG_KEY, WRONG_SIGN_IN] * 80)
        calls = [
            pool.submit(api.acme.submit),
            pool.submit(api.operator.read, "/readyz"),
            pool.submit(call_back, api, delivery.attempt.id, receipt(delivery, "delivered")),
        ]
        assert all(call.result() for call in calls)
        assert [answer(one)[0] for one in strangers] == [403, 401, 401] * 80
        assert time.monotonic() - began >= 2  # The last ones were held, however fast the machine.
    assert site.delivery(delivery.id).status == "delivered"


def test_turns_are_free_at_first_and_never_far_off():
    turns = Turns()
    waits = [turns.take(calls=1) for _ in range(1000)]
    assert set(waits[:100]) == {0}
    assert waits[-1] == pytest.approx(2)


def test_stalled_strangers_make_room_for_a_caller_with_a_key(embedded):
    few_files = f"ulimit -n 200 && exec {BIN / 'handbell'} serve"
    embedded.spawn("/bin/sh", "-c", few_files, ready="serving HTTP")
    with Caller(embedded, keys.create("acme")[1]) as acme, ExitStack() as stack:
        stalled = send_all(embedded, stack, [b"GET /healthz HTTP/1.1\r\nX: "] * 300)
        acme.timeout = 15
        acme.submit()
        assert select.select(stalled[:1], [], [], 0)[0]  # The oldest was closed.
