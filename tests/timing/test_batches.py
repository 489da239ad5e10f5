"""Each recipient of a batch gets one notice, its counts are true, and it can be stopped."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from handbell import actions
from handbell.standins import SmtpStandIn, faults
from notices.errors import Conflict, Refusal
from storage.batching import batch_counts, batches
from storage.deleting import erasure
from storage.reads import history

from ..mail import relays
from ..support.waiting import wait_until
from .support import bodies, delivery_ids, people, person, text_type, unread

STORED = """
    SELECT channel, status, CASE WHEN status IN ('failed', 'skipped', 'cancelled', 'expired')
                            THEN reason ELSE '' END, count(*)
    FROM deliveries WHERE batch = 'b' GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
"""


def add(site, to, **fields):
    return site.submit(**{"type": "sms", "batch": "b", "to": to, **fields})


def assert_counts_are_true(site):
    [(notices,)] = site.sql("SELECT count(*) FROM notices WHERE batch = 'b'")
    assert batch_counts.read("default", "b") == (notices, site.sql(STORED))


def test_a_recipient_gets_one_notice_in_whichever_request_they_come(store):
    first, second = add(store, people(3), key="1"), add(store, people(5), key="2", text="other")
    assert [(len(one["notices"]), one["already_in_batch"]) for one in (first, second)] == [
        (3, 0),
        (2, 3),
    ]
    third = add(store, people(5), key="3")
    assert (third["notices"], third["already_in_batch"], third["key"]) == ([], 5, "3")
    for again, fields in ((second, {"key": "2", "text": "other"}), (third, {"key": "3"})):
        assert add(store, people(5), **fields) == again
    with pytest.raises(Conflict, match="key"):
        add(store, people(6), key="3")
    assert len(add(store, people(5), tenant="other")["notices"]) == 5
    assert batch_counts.read("default", "b") == (5, [("text", "queued", "", 5)])


def test_that_holds_within_one_transaction_and_between_racing_ones(store):
    assert store.sql("SELECT 1 FROM batches") == []
    with ThreadPoolExecutor(6) as others:
        list(others.map(lambda n: add(store, people(40, first=n * 10)), range(6)))
    assert store.sql("SELECT count(*), count(DISTINCT name) FROM notices") == [(90, 90)]
    store.submit_many([{"type": "sms", "batch": "b", "to": [person(100)]}] * 3)
    assert batch_counts.read("default", "b").notices == 91


def test_someone_who_was_only_skipped_can_come_again_and_then_not_be_retried(store):
    [skipped] = delivery_ids(add(store, [{"person": "ana"}]))
    assert add(store, [person(person="ana")])["already_in_batch"] == 0
    assert add(store, [person(person="ana")])["already_in_batch"] == 1
    with pytest.raises(Conflict, match="submitted to the batch again"):
        actions.retry(store.service, skipped, "someone")


def test_a_batch_has_one_type(store):
    add(store, people(1))
    with pytest.raises(Conflict, match="batch: 'b' has the type 'sms'"):
        add(store, people(2), type="personal")


def test_a_new_batch_takes_its_type_from_the_first_request_that_is_stored(store):
    store.submit(key="taken")
    by_key, first, other_type, second = store.submit_many(
        {"batch": "b", "type": type, "to": [person(number)], "key": key}
        for number, (type, key) in enumerate(
            [("sms", "taken"), ("personal", "one"), ("sms", "two"), ("personal", "two")]
        )
    )
    assert str(by_key).startswith("key:")
    assert "has the type 'personal'" in str(other_type)
    assert first.is_new and second.is_new
    assert batch_counts.read("default", "b").notices == 2


def test_requests_stored_together_are_answered_as_they_would_be_one_by_one(store):
    dice = random.Random(0)
    requests = [
        {
            "type": dice.choice(["sms", "personal"]),
            "batch": dice.choice([None, f"b{number // 6}", f"b{number // 6}"]),
            "key": dice.choice([None, f"k{number // 4}", f"k{number // 5}"]),
            "to": [person(dice.randrange(2))],
        }
        for number in range(150)
    ]

    def answers(tenant, groups):
        return [
            str(one) if isinstance(one, Refusal) else (one.is_new, len(one.stored.notices))
            for group in groups
            for one in store.submit_many(fields | {"tenant": tenant} for fields in group)
        ]

    assert answers("together", [requests]) == answers("alone", [[one] for one in requests])
    [(together,), (alone,)] = store.sql("SELECT count(*) FROM requests GROUP BY tenant")
    assert together == alone


def test_counts_follow_every_change(store):
    store.twilio.fail(faults.Refuse(21211), times=2, containing="news")
    add(store, [*people(20), {"person": "no phone"}], text="news", type="personal", topic="t")
    store.submit(type="personal", to=people(2, first=18), topic="t")
    with store.worker():
        store.wait_until_settled()
        [(failed,), _] = store.sql("SELECT id FROM deliveries WHERE status = 'failed'")
        actions.retry(store.service, failed, "someone")
        store.wait_until_settled()
    add(store, people(2, first=50), type="personal")
    erasure.erase_person("default", "u50")
    assert_counts_are_true(store)
    assert ("text", "failed", "21211", 2) in batch_counts.read("default", "b").deliveries


def test_once_it_is_withdrawn_nothing_is_claimed_and_the_inbox_drops_it(servers):
    servers.configure(types={"news": text_type(channels=["console", "text"])})
    servers.twilio.latency, servers.twilio.receipts = 0.02, ()
    first = add(servers, people(1000), type="news", key="first")
    servers.spawn("dramatiq", "actors", "-p", 2, times=2)
    wait_until(lambda: len(bodies(servers)) > 10)
    assert unread(servers, "u999") == 1
    batches.withdraw("default", "b", "someone")
    [(claimed,)] = servers.sql("SELECT count(*) FROM deliveries WHERE attempt IS NOT NULL")
    assert unread(servers, "u999") == 0
    with pytest.raises(Conflict, match="was withdrawn"):
        add(servers, people(1, first=2000), type="news")
    assert add(servers, people(1000), type="news", key="first")["id"] == first["id"]

    servers.wait_until_settled()
    wait_until(lambda: not batches.being_withdrawn())
    assert len(bodies(servers)) == claimed < 1000
    assert servers.sql("SELECT DISTINCT status FROM notices") == [("withdrawn",)]
    assert history.events(delivery_ids(first)[-1])[-1].operator == "someone"
    assert_counts_are_true(servers)


def test_a_failure_in_a_withdrawn_batch_cannot_be_retried(embedded):
    embedded.twilio.fail(faults.Refuse(21211))
    [id] = delivery_ids(add(embedded, people(1)))
    with embedded.worker():
        embedded.wait_for(id, "failed")
    batches.withdraw("default", "b", None)
    with pytest.raises(Conflict, match="withdrawn"):
        actions.retry(embedded.service, id, "someone")


def test_membership_outlasts_an_erasure_and_ends_with_the_last_request(store):
    store.configure(delivery={"retention_days": 1}, types={"note": text_type(channels=["console"])})
    add(store, [person(1)], type="note")
    erasure.erase_person("default", "u1")
    store.sweep()
    store.clock.advance(3600)
    assert add(store, people(3), type="note")["already_in_batch"] == 1
    store.clock.advance(23.5 * 3600)
    assert store.sweep()["retention"] == 1
    assert batch_counts.read("default", "b").notices == 2
    store.clock.advance(3600)
    store.sweep()
    for table in ("batches", "batch_members", "batch_counts"):
        assert store.sql(f"SELECT * FROM {table}") == []
    assert len(add(store, people(3))["notices"]) == 3


@pytest.mark.parametrize(
    ("public_url", "required", "is_taken"),
    [
        (None, False, False),
        ("http://bell.example.com", False, False),
        ("https://bell.example.com", False, True),
        ("http://127.0.0.1:8025", False, True),
        (None, True, True),
    ],
)
def test_a_batch_of_mail_needs_a_safe_way_to_unsubscribe(embedded, public_url, required, is_taken):
    with SmtpStandIn() as relay:
        relays.install(embedded, relay)
    embedded.configure(http={"public_url": public_url}, types={"invoice": {"required": required}})
    if is_taken:
        assert embedded.delivery(relays.queue(embedded, "ann", batch="b")).status == "queued"
    else:
        with pytest.raises(Refusal, match=r"batch: .*public_url"):
            relays.queue(embedded, "ann", batch="b")
