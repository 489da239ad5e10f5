"""After an erasure, a dump of the database holds nothing of the person, and others are whole.

A feature that stores anything about people adds a step to `HISTORY`. Whatever is the person's own
must contain one of `THEIRS`.
"""

import logging
from contextlib import ExitStack

import pytest

from handbell.standins import SmtpStandIn
from handbell.standins.faults import Hang, RawAnswer, Refuse
from notices.people import Person
from notices.suppression import Cause, Suppression
from notices.times import timestamp
from storage import people, suppressions
from storage.engine import database

from ..api.support import served
from ..support.site import request as request_for
from ..support.waiting import wait_until
from .dumps import attachment, dump, found_in

ZELDA = Person("zelda-7", "Zelda Quill", "zelda@example.org", "+12025550177", "U0ZELDA")
OTHER_PHONE = "+12025550178"  # One that a request gave for her.
THEIRS = ["zelda", "2025550177", "2025550178"]
HER = {"person": ZELDA.id}
BOB = {"person": "bob", "email": "bob@example.org", "phone": "+12025550143", "slack_user": "U0BOB"}
DIGEST = {"window_seconds": 0.2, "body": "{{ items }}"}


class Story:
    def __init__(self, api, relay):
        self.api, self.site, self.relay = api, api.site, relay
        self.tomorrow = timestamp(self.site.clock.now() + 86400)
        self.keyed = []  # Requests to repeat after the erasure.
        self.shared = []  # The ids of requests that Bob got too.

    def send(self, text, to=(HER,), type="personal", **fields):
        result = self.api.acme.submit(text, type=type, to=list(to), **fields)
        if "key" in fields:
            self.keyed.append(request_for(text, type=type, to=list(to), **fields))
        if len(to) > 1:
            self.shared.append(result["id"])
        return result

    def first_delivery(self, *arguments, **fields):
        return self.send(*arguments, **fields)["notices"][0]["deliveries"][0]["id"]


def a_record(story):
    with people.editing("acme", [ZELDA.id]) as edited:
        edited.people[ZELDA.id] = ZELDA


def a_token(story):
    story.api.acme.post(f"/v1/people/{ZELDA.id}/tokens").raise_for_status()


def every_channel_with_a_file_a_key_and_a_topic(story):
    files = [attachment("a file for zelda", "zelda.txt")]
    story.send("for zelda", key="welcome-zelda", topic="about-zelda", attachments=files)
    story.send("for zelda again", topic="about-zelda")
    story.site.wait_until_settled()
    assert story.site.sql("SELECT address FROM opened_conversations") == [(ZELDA.slack_user,)]


def shared_and_personal_words(story):
    story.send("for both", [HER, BOB], key="both", attachments=[attachment("a file for both")])
    story.send("", [HER | {"data": {"text": "zelda's"}}, BOB | {"data": {"text": "only bob's"}}])
    story.site.wait_until_settled()


def a_failure_and_its_retry(story):
    story.site.twilio.fail(Refuse(21211))
    failed = story.first_delivery("refused, zelda", type="sms")
    story.site.wait_for(failed, "failed")
    again = story.api.operator.post(f"/v1/deliveries/{failed}/retry").json()
    story.site.wait_for(again["id"], "sent")


def a_dead_letter(story):
    story.site.twilio.fail(Refuse(21611), times=None, containing="doomed")
    story.site.wait_for(story.first_delivery("doomed, zelda", type="sms"), "failed")
    wait_until(lambda: story.site.sql("SELECT 1 FROM dead_letters"))


def a_doubt_at_a_failing_destination(story):
    story.site.twilio.fail(RawAnswer(503))
    doubted = story.first_delivery("in doubt, zelda", [HER | {"phone": OTHER_PHONE}], type="sms")
    story.site.wait_for(doubted, "ambiguous")
    assert story.site.sql("SELECT address FROM failing_destinations") == [(OTHER_PHONE,)]


def work_for_later(story):
    story.send("later, zelda", send_at=story.tomorrow)
    story.send("later, for both", [HER, BOB], send_at=story.tomorrow)


def a_batch_and_a_digest(story):
    story.send("in a batch, zelda", type="sms", batch="news")
    story.send("in it again, zelda", type="sms", batch="news", key="again-zelda", topic="zelda")
    story.site.queue_many(
        ["one for zelda", "two for zelda"], type="digested", to=[HER], tenant="acme"
    )
    wait_until(lambda: story.site.sql("SELECT 1 FROM deliveries WHERE digest IS NOT NULL"))
    story.site.wait_until_settled()


def an_open_window(story):
    story.send("gathered, zelda", type="digested", send_at=story.tomorrow)
    story.send("hi", [HER | {"data": {"text": "zelda's"}}, BOB], "digested", send_at=story.tomorrow)


def a_stop_and_an_unsubscribe(story):
    with database.transaction():
        suppressions.add(suppressions.digest_of(ZELDA.phone), Suppression(Cause.STOP, 1))
        unsubscribe = Suppression(Cause.UNSUBSCRIBE, 1, "acme", "personal")
        suppressions.add(suppressions.digest_of(ZELDA.email), unsubscribe)
    story.send("skipped, zelda")


def a_call_in_flight_and_one_behind_it(story):
    story.site.slack.fail(Hang(stored=True), containing="in flight")
    story.first_delivery("in flight, zelda", type="chat")
    wait_until(lambda: "in flight, zelda" in story.site.texts())
    story.send("behind it, zelda", type="chat")
    assert story.site.sql("SELECT 1 FROM busy_lanes WHERE lane LIKE ?", "%ZELDA")


HISTORY = [
    a_record,
    a_token,
    every_channel_with_a_file_a_key_and_a_topic,
    shared_and_personal_words,
    a_failure_and_its_retry,
    a_dead_letter,
    a_batch_and_a_digest,
    a_doubt_at_a_failing_destination,
    work_for_later,
    an_open_window,
    a_stop_and_an_unsubscribe,
    a_call_in_flight_and_one_behind_it,
]


@pytest.fixture
def story(store):
    with ExitStack() as stack:
        relay = stack.enter_context(SmtpStandIn())
        store.configure(
            channels={"email": relay.table(), "slack": {"room_interval_seconds": 0.01}},
            delivery={"retry_base_seconds": 0.001, "retry_cap_seconds": 0.002},
            types={"digested": {"channels": ["text"], "body": "{{ text }}", "digest": DIGEST}},
        )
        told = Story(stack.enter_context(served(store)), relay)
        told.api.acme.connect("xoxb-acme")
        stack.enter_context(store.worker())
        stack.callback(store.slack.release)
        for step in HISTORY:
            step(told)
        yield told


def bobs_notices(story):
    results = [story.api.acme.read(f"/v1/requests/{id}") for id in story.shared]
    return [
        one for result in results for one in result["notices"] if "bob" in str(one["recipient"])
    ]


def test_nothing_of_an_erased_person_is_left_and_others_are_whole(story, request, caplog):
    site, acme = story.site, story.api.acme
    assert found_in(dump(site, request), THEIRS) == THEIRS
    bobs, rules = bobs_notices(story), site.sql("SELECT * FROM suppressions")

    erased = acme.delete(f"/v1/people/{ZELDA.id}")
    assert (erased.status_code, erased.json()["had_record"]) == (200, True)
    assert found_in(dump(site, request), THEIRS) == []

    site.slack.release()
    for body in story.keyed:
        assert acme.post("/v1/requests", json=body).status_code == 200
    site.wait_for(story.first_delivery("afterwards", [BOB], type="chat"), "delivered")
    wait_until(lambda: not site.sql("SELECT 1 FROM dead_letters"))

    left = dump(site, request)
    assert found_in(left, THEIRS) == []
    bobs_words = ["for both", "a file for both", "only bob", "later, for"]
    assert found_in(left, bobs_words) == bobs_words
    assert bobs_notices(story) == bobs
    assert site.sql("SELECT * FROM suppressions") == rules
    assert "behind it, zelda" not in site.texts()
    assert not site.sql("SELECT 1 FROM work WHERE delivery_id NOT IN (SELECT id FROM deliveries)")
    assert not site.sql("SELECT 1 FROM busy_lanes WHERE free_at IS NULL")
    assert not site.sql("SELECT 1 FROM connections WHERE held_since IS NOT NULL")
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]


def test_nothing_of_an_erased_tenant_is_left(story, request):
    site = story.site
    kept = story.api.globex.tell("for globex", person="ana")

    erased = story.api.operator.delete("/v1/tenants/acme")
    assert (erased.status_code, erased.json()) == (200, {"tenant": "acme", "finished": True})

    assert found_in(dump(site, request), [*THEIRS, "bob@", "U0BOB", "for both", "/acme"]) == []
    assert story.api.acme.get("/v1/deliveries").status_code == 401
    assert story.api.globex.read(f"/v1/notices/{kept['id']}") == kept
    assert len(site.sql("SELECT 1 FROM suppressions")) == 2
    for table in ("pauses", "tenant_erasures", "slack_workspaces", "people", "work"):
        assert not site.sql(f"SELECT 1 FROM {table}"), table
    for body in story.keyed:
        again = story.api.operator.post("/v1/requests", json=body | {"tenant": "acme"})
        assert (again.status_code, again.json()["notices"]) == (200, [])
