"""Nothing is claimed once a mute, a STOP or an erasure has been answered."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from handbell import actions
from notices.channel import Channel
from storage import people
from storage.change import claiming
from storage.deleting import erasure_of_tenants
from storage.engine import database
from storage.queue import pauses

from ..api.support import served
from ..support.waiting import wait_until
from .test_decision import store_person

BACKLOG = 150
SLOTS = 2 * 4
PHONES = {"muted": "+12025550141", "stopped": "+12025550142", "erased": "+12025550143"}
CLAIMED = "SELECT count(*) FROM deliveries WHERE address = ? AND attempt IS NOT NULL"


def test_two_workers_draining_a_backlog_start_nothing_after_the_answer(servers):
    site, twilio = servers, servers.twilio
    site.configure(http={"public_url": site.http_url}, delivery={"sweep_seconds": 30})
    twilio.latency, twilio.receipts = 0.03, ()
    twilio.incoming_url = f"{site.http_url}/hooks/twilio/incoming"
    to = [{"person": id, "phone": phone} for id, phone in PHONES.items()]
    site.queue_many(map(str, range(BACKLOG)), tenant="acme", type="sms", to=to)

    def arrived(id):
        return sum(one.to == PHONES[id] for one in twilio.messages)

    with served(site) as api:
        site.spawn("dramatiq", "actors", "-p", 2, times=2)
        wait_until(lambda: all(map(arrived, PHONES)))
        api.acme.patch("/v1/people/muted", json={"muted": {"*": ["text"]}}).raise_for_status()
        [(claimed_by_the_mute,)] = site.sql(CLAIMED, PHONES["muted"])
        assert twilio.text_in(PHONES["stopped"], "Stop.") == 200
        [(claimed_by_the_stop,)] = site.sql(CLAIMED, PHONES["stopped"])
        api.acme.delete("/v1/people/erased").raise_for_status()
        arrived_by_the_erasure = arrived("erased")
        site.wait_until_settled()

    assert arrived("muted") == claimed_by_the_mute < BACKLOG
    assert arrived("stopped") == claimed_by_the_stop < BACKLOG
    assert arrived("erased") <= arrived_by_the_erasure + SLOTS < BACKLOG
    skipped = site.sql(
        "SELECT reason, count(*) FROM deliveries WHERE status = 'skipped' GROUP BY 1"
    )
    assert dict(skipped) == {
        "muted": BACKLOG - claimed_by_the_mute,
        "opted_out": BACKLOG - claimed_by_the_stop,
    }


@pytest.mark.parametrize("store", ["postgres"], indirect=True)
def test_a_mute_is_not_answered_while_a_claim_that_missed_it_is_open(store):
    def claim_nothing():
        with claiming([]):
            return database.now()

    with ThreadPoolExecutor(2) as others:
        with claiming([]):
            muting = others.submit(store_person, muted={"*": [Channel.TEXT]})
            wait_until(lambda: people.get("default", "ana"))
            assert others.submit(claim_nothing).result(30)  # Later claims do not wait behind it.
            assert not muting.done()
        muting.result(30)


@pytest.mark.parametrize("store", ["postgres"], indirect=True)
def test_a_resume_that_meets_the_start_of_a_tenants_erasure_leaves_it_paused(store):
    def is_waiting():
        return database.rows("SELECT 1 FROM pg_locks WHERE NOT granted")

    actions.pause("acme", None, "someone")
    with ThreadPoolExecutor(1) as other:
        with database.transaction():
            erasure_of_tenants.begin("acme", "someone")
            resuming = other.submit(actions.resume, None, None)
            wait_until(lambda: resuming.done() or is_waiting())
        resuming.exception(30)
    assert [pause.tenant for pause in pauses.current()] == ["acme"]
