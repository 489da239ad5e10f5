"""Erasing a person or a tenant. What a dump holds afterwards is in `test_erasure_dump`."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from handbell import actions, erasure
from handbell.standins.faults import Hang
from notices.errors import Conflict
from notices.people import Person
from storage import counters, people
from storage.access import keys, sessions
from storage.deleting import erasure_of_tenants, retention
from storage.deleting.erasure import erase_person
from storage.queue import pauses

from ..api.support import ANA, problem, served
from ..support.clock import skip_to_revisits
from ..support.site import request
from ..support.waiting import wait_until

BOB = {"person": "bob", "phone": "+12025550144"}


def text(site, to=(ANA,), **fields):
    return site.submit(type="sms", to=list(to), **{"tenant": "acme"} | fields)


def count(site, table):
    return site.sql(f"SELECT count(*) FROM {table}")[0][0]


def store_people(tenant, *ids):
    with people.editing(tenant, ids) as edited:
        edited.people.update({id: Person(id) for id in ids})


def test_a_room_of_that_name_and_another_tenants_person_stay(store):
    ops = {"person": "ops", "phone": ANA["phone"]}
    text(store, [ops])
    kept = [store.queue(tenant="acme"), store.queue(tenant="globex", type="sms", to=[ops])]
    store_people("acme", "ops")
    store_people("globex", "ops")
    assert erase_person("acme", "ops") == (True, 1)
    assert erase_person("acme", "ops") == (False, 0)
    assert sorted(store.sql("SELECT delivery_id FROM work")) == [(id,) for id in kept]
    assert (count(store, "requests"), count(store, "words")) == (2, 2)
    assert people.get("globex", "ops")
    assert counters.totals()["deliveries", "text", "cancelled"] == 1


def test_a_history_longer_than_a_batch_goes_whole(store):
    store.queue_many(map(str, range(230)), type="sms", to=[ANA])
    assert erase_person("default", "ana") == (False, 230)
    assert [count(store, table) for table in ("requests", "events", "work", "words")] == [0] * 4


@pytest.mark.parametrize("is_from_an_earlier_version", [False, True])
def test_a_request_with_no_recipient_left_still_takes_its_key(store, is_from_an_earlier_version):
    body = request(type="sms", to=[ANA], key="for-ana", topic="ana")
    with served(store) as api:
        id = api.acme.post("/v1/requests", json=body).json()["id"]
        if is_from_an_earlier_version:
            store.sql("UPDATE requests SET key_digest = NULL")
            assert api.acme.post("/v1/requests", json=body).status_code == 200
        assert api.acme.delete("/v1/people/ana").json() == {"had_record": False, "notices": 1}
        assert store.sql("SELECT key, topic, fingerprint FROM requests") == [(None, None, None)]

        for repeat in (body, body | {"to": [BOB]}):
            again = api.acme.post("/v1/requests", json=repeat)
            assert again.status_code == 200
            assert [again.json()[name] for name in ("id", "key", "notices")] == [id, "for-ana", []]
        assert api.acme.read(f"/v1/requests/{id}")["notices"] == []
        assert api.globex.get(f"/v1/requests/{id}").status_code == 404
        assert api.acme.post(f"/v1/requests/{id}/withdraw").status_code == 200
        assert retention.purge_batch(store.clock.now() + 1) == 1
        assert api.globex.post("/v1/requests", json=body).status_code == 202


def test_repeats_that_race_the_erasure_store_nothing(store):
    def repeat(number):
        return text(store, key=f"k{number % 10}")["id"]

    firsts = set(map(repeat, range(10)))
    store.sql("UPDATE requests SET key_digest = NULL WHERE key < 'k5'")
    with ThreadPoolExecutor(4) as pool:
        before = pool.map(repeat, range(20))
        erased = pool.submit(erase_person, "acme", "ana")
        assert {*before, *pool.map(repeat, range(40))} == firsts
    assert (erased.result().notices, count(store, "notices")) == (10, 0)


def test_two_recipients_erased_together_leave_neither_words_nor_request(store):
    for _ in range(8):
        text(store, [ANA, BOB])
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(erase_person, ["acme"] * 2, ["ana", "bob"]))
        assert (count(store, "requests"), count(store, "words")) == (0, 0)


def test_a_call_in_flight_to_a_shared_room_gives_its_lane_back(store):
    store.configure(channels={"hq": {"room_interval_seconds": 0.01}})
    store.slack.fail(Hang(stored=True))
    store.queue("in flight", tenant="acme")
    store.queue("never", tenant="acme")
    behind = store.queue("behind", tenant="globex")
    with store.worker():
        wait_until(store.texts)
        assert erasure.erase_tenant("acme", "someone")["finished"]
        store.slack.release()
        store.wait_for(behind, "delivered")
    assert (store.texts(), count(store, "deliveries")) == (["in flight", "behind"], 1)


def test_an_erasure_during_a_poll_does_not_stop_the_polls_of_others(store):
    store.configure(delivery={"sweep_seconds": 600})
    ids = [store.queue(type="sms", to=[one]) for one in (ANA, BOB)]
    with store.worker():
        for id in ids:
            store.wait_for(id, "sent")
    wait_until(lambda: all(one.status == "delivered" for one in store.twilio.messages))
    skip_to_revisits(store)
    store.sql("UPDATE deliveries SET revisit_at = revisit_at - 60 WHERE id = ?", ids[0])
    store.twilio.fail(Hang(stored=True), method="fetch")
    with ThreadPoolExecutor(1) as other:
        sweeping = other.submit(store.sweep)
        wait_until(lambda: len(store.twilio.calls) > 2)
        erase_person("default", "ana")
        store.twilio.release()
        sweeping.result(30)
    assert store.delivery(ids[1]).status == "delivered"


def test_the_sweep_finishes_a_tenants_erasure_that_was_cut_short(store):
    store.queue_many(map(str, range(520)), type="sms", to=[ANA], tenant="acme")
    kept = store.queue(tenant="acme:")
    store_people("acme", *map(str, range(520)))
    store_people("acme:", "ana")
    key, secret = keys.create("acme")
    cookie = sessions.begin(key)
    actions.pause(None, None, "someone")

    assert not erasure.erase_tenant("acme", "someone", seconds=0)["finished"]
    assert (keys.authenticate(secret), sessions.key_of(cookie)) == (None, None)
    assert actions.resume(None, None).lifted == 1
    assert [pause.tenant for pause in pauses.current()] == ["acme"]
    with pytest.raises(Conflict, match="being erased"):
        actions.resume("acme", None)
    assert erasure_of_tenants.take_a_step("acme")
    assert count(store, "deliveries") == 21

    assert store.sweep()["erasures"] == 1
    assert store.sql("SELECT id FROM deliveries") == [(kept,)]
    assert store.sql("SELECT tenant FROM people") == [("acme:",)]
    assert (pauses.current(), erasure_of_tenants.unfinished()) == ([], [])


def test_a_request_that_the_walk_has_passed_goes_too(store):
    text(store)
    erasure_of_tenants.begin("acme", "someone")
    store.sql("UPDATE tenant_erasures SET after_request = 'z'")
    assert erasure.erase_tenant("acme", "someone")["finished"]
    assert count(store, "requests") == 0


def test_who_may_erase_over_http(embedded):
    text(embedded, [ANA | {"person": "a/b"}])
    with served(embedded) as api:
        problem(api.nobody.delete("/v1/people/a/b"), 401)
        problem(api.globex.delete("/v1/people/a/b?tenant=acme"), 403)
        problem(api.operator.delete("/v1/people/a/b"), 422)
        problem(api.acme.delete("/v1/tenants/acme"), 403)
        assert api.globex.delete("/v1/people/a/b").json() == {"had_record": False, "notices": 0}
        assert api.operator.delete("/v1/people/a%2Fb?tenant=acme").json()["notices"] == 1


def test_the_commands_say_what_would_go_until_told_yes(embedded):
    id = text(embedded, key="k")["id"]
    text(embedded, [BOB])
    person = ("person", "erase", "ana", "--tenant", "acme")
    assert "would erase 'ana' in tenant 'acme': 1 notice." in embedded.cli(*person).stdout
    assert embedded.json(*person, "--yes") == [{"had_record": False, "notices": 1, "erased": True}]
    assert id in embedded.cli("show", id).stdout
    assert (
        "would erase tenant 'acme': 1 delivery." in embedded.cli("tenant", "erase", "acme").stdout
    )
    assert "Erased tenant 'acme'" in embedded.cli("tenant", "erase", "acme", "--yes").stdout
    assert count(embedded, "notices") == 0
