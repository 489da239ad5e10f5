"""The stream tells of every change, ends with its token, and costs no thread."""

import threading
from contextlib import ExitStack

import pytest

from handbell.http import protocol
from handbell.http.streams import MOST_FOR_A_PERSON
from notices.times import timestamp
from storage import inbox_signs
from storage.access import keys
from storage.engine import database

from ..api.support import Api, Caller, problem, served
from ..support.site import BIN, Site
from ..support.waiting import wait_until
from .support import as_person, streaming


def test_every_kind_of_change_is_told(each_api):
    acme, site, me = each_api.acme, each_api.site, as_person(each_api)
    with streaming(site, me) as stream:
        stream.until(0, None)
        first = acme.tell("first")
        stream.until(1, "first")
        for action, unread in (("read", 0), ("unread", 1)):
            me.post(f"/v1/me/inbox/{first['id']}/{action}")
            stream.until(unread, "first")
        acme.tell("old", topic="build")
        stream.until(2, "old")
        new = acme.tell("new", topic="build")
        stream.until(2, "new")
        acme.post(f"/v1/requests/{new['request']}/withdraw")
        stream.until(1, "first")
        acme.tell("news", batch="news")
        stream.until(2, "news")
        acme.post("/v1/batches/news/withdraw").raise_for_status()
        stream.until(1, "first")
        acme.tell("later", send_at=timestamp(site.clock.now() + 600))
        stream.until(1, "first")
        site.clock.advance(600)
        stream.until(2, "later")
        me.post(f"/v1/me/inbox/{first['id']}/archive")
        stream.until(1, "later")
        me.post("/v1/me/inbox/read")
        stream.until(0, "later")


def test_others_changes_are_not_told(api):
    with (
        streaming(api.site, as_person(api)) as anas,
        streaming(api.site, as_person(api, "bob")) as bobs,
    ):
        anas.until(0, None)
        api.globex.tell("another ana's")
        api.acme.tell("bob's", "bob")
        bobs.until(1, "bob's")
        api.acme.tell("hers")
        assert anas.next()[1]["newest"]["body"] == "hers"


def test_a_stream_ends_with_its_token(each_api):
    api, site = each_api, each_api.site
    key, secret = keys.create("acme")
    by_operator = api.operator.post("/v1/people/ana/tokens?tenant=globex").json()["token"]
    ends = [
        (as_person(api, ttl_seconds=60), lambda: site.clock.advance(60)),
        (as_person(api, maker=Caller(site, secret)), lambda: keys.revoke(key.id)),
        (as_person(api, "bob"), lambda: api.acme.delete("/v1/people/bob")),
        (Caller(site, by_operator), lambda: api.operator.delete("/v1/tenants/globex")),
    ]
    with streaming(site, as_person(api)) as lasting:
        for me, end in ends:
            with streaming(site, me) as stream:
                stream.until(0, None)
                end()
                problem(me.get("/v1/me/inbox"), 401)
                assert stream.rest()[-1] == "expired"
        api.acme.tell()
        lasting.until(1, "hello")


@pytest.fixture
def on_postgres(tmp_path, migrated_postgres):
    with Site(tmp_path, migrated_postgres) as site, served(site) as api:
        yield api


def test_a_transaction_that_commits_late_is_told(on_postgres):
    api, site = on_postgres, on_postgres.site
    id = api.acme.tell()["id"]
    with streaming(site, as_person(api)) as anas, streaming(site, as_person(api, "bob")) as bobs:
        anas.until(1, "hello")
        with database.transaction():
            database.execute(
                ("UPDATE notices SET read_at = 1 WHERE id = ?", [id]),
                *inbox_signs.adding([inbox_signs.of_person("acme", "ana")]),
            )
            api.acme.tell("overtakes", "bob")
            bobs.until(1, "overtakes")
        anas.until(0, "hello")


def test_a_lost_connection_loses_no_change(on_postgres):
    api, site = on_postgres, on_postgres.site
    others = """
        SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE datname = current_database() AND pid <> pg_backend_pid()
    """
    waiting = "SELECT 1 FROM pg_locks WHERE relation = 'person_tokens'::regclass AND NOT granted"
    with streaming(site, as_person(api)) as stream:
        stream.until(0, None)
        # The cut comes after the sign was read, and before its news was told.
        with database.transaction():
            database.execute(("LOCK TABLE person_tokens", ()))
            api.acme.tell()
            wait_until(lambda: database.rows(waiting))
            assert database.rows(others)
        stream.until(1, "hello")


def test_old_signs_are_deleted_and_a_reader_that_missed_them_knows(store):
    def tell(person):
        store.submit(type="personal", tenant="acme", to=[{"person": person}])

    asleep, awake = inbox_signs.Reader(), inbox_signs.Reader()
    asleep.news()
    tell("ana")
    tell("bob")
    awake.news()
    store.clock.advance(inbox_signs.KEPT_SECONDS + 1)
    tell("cy")
    store.sweep()
    assert len(store.sql("SELECT 1 FROM inbox_signs")) == 2
    assert awake.news().names == {inbox_signs.of_person("acme", "cy")}
    assert asleep.news().names == {inbox_signs.EVERYONE}


def test_streams_are_bounded_hold_no_thread_and_pass_the_limits_on_strangers(embedded, monkeypatch):
    monkeypatch.setattr(protocol, "_MAX_STRANGERS", 4)
    with served(embedded, upload_seconds=1) as api, ExitStack() as stack:
        me, threads = as_person(api), threading.active_count()
        streams = [stack.enter_context(streaming(embedded, me)) for _ in range(MOST_FOR_A_PERSON)]
        assert "streams" in problem(me.get("/v1/me/stream"), 429)
        api.acme.tell(send_at=timestamp(embedded.clock.now() + 2.2))  # Past the time limit.
        for stream in streams:
            stream.until(1, "hello")
        assert threading.active_count() <= threads + 4
        stack.close()

        def has_room():
            with streaming(embedded, me) as stream:
                return stream.response.status == 200

        wait_until(has_room, 10)


def test_a_process_refuses_streams_past_its_room_and_stops_without_waiting_for_them(embedded):
    server = embedded.spawn(
        "/bin/sh", "-c", f"ulimit -n 90 && exec {BIN / 'handbell'} serve", ready="serving HTTP"
    )
    api = Api(embedded)
    with ExitStack() as stack:
        two = [as_person(api, person) for person in ("ana", "bob")]
        streams = [stack.enter_context(streaming(embedded, me)) for me in two * 15]
        assert "streams" in problem(two[0].get("/v1/me/stream"), 503)
        server.terminate()
        assert server.wait(8) == 0  # It would wait 10 seconds for a call that is in flight.
        assert not any("expired" in stream.rest() for stream in streams)
    assert '"error"' not in server.log.read_text().lower()
