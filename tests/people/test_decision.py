"""Mutes, suppressions and quiet hours, at routing, at the claim and for a retry."""

from datetime import UTC, datetime
from itertools import product

import pytest

from actors.pipeline import Pipeline
from actors.runtime.local_broker import LocalBroker
from channels.config import parse_settings
from handbell import actions
from handbell.standins import SmtpStandIn, faults
from notices.channel import Channel
from notices.errors import Conflict, SetupError
from notices.people import MutedBy, Person, with_mutes
from notices.suppression import Cause, Suppression
from storage import people, suppressions
from storage.engine import database
from storage.reads import history

from ..support.waiting import wait_until

NIGHT = ["21:00", "08:00"]
MIDNIGHT = datetime(2031, 1, 15, tzinfo=UTC).timestamp()
MORNING = MIDNIGHT + 8 * 3600
CHANNELS = ["console", "email", "text", "slack"]
PHONE = "+12025550143"
ANA = {"person": "ana"}
CASES = list(product([False, True], repeat=5))


def store_person(id="ana", muted=None, **fields):
    with people.editing("default", [id]) as edit:
        person = Person(id, **fields)
        edit.people[id] = with_mutes(person, muted or {}, MutedBy.APPLICATION, edit.now)


def suppress(address, cause, **fields):
    with database.transaction():
        suppression = Suppression(cause, database.now(), **fields)
        suppressions.add(suppressions.digest_of(address), suppression)


def addresses(number):
    return {
        "email": f"p{number}@example.com",
        "phone": f"+120255501{number:02}",
        "slack_user": f"U0P{number}",
    }


def expected(channel, muted, required, suppressed, urgent, quiet):
    if channel == "console":
        return "goes"
    if suppressed and channel != "slack":
        return "opted_out" if channel == "text" else "suppressed"
    if muted and not required:
        return "muted"
    return "waits" if quiet and not urgent and channel != "email" else "goes"


def outcome(delivery):
    if delivery.status == "queued":
        return "waits" if delivery.due_at == MORNING else "undecided"
    return {"skipped": delivery.reason, "delivered": "goes", "sent": "goes"}.get(delivery.status)


@pytest.mark.parametrize("known_at", ["routing", "claim"])
def test_every_combination_on_every_channel(store, known_at):
    def store_wishes():
        for number, (muted, _, suppressed, _, quiet) in enumerate(CASES):
            mutes = {"news": list(map(Channel, CHANNELS[1:]))} if muted else {}
            store_person(str(number), mutes, timezone="UTC", quiet_hours=NIGHT if quiet else None)
            if suppressed:
                suppress(addresses(number)["email"].upper(), Cause.NO_MAILBOX)
                suppress(addresses(number)["phone"], Cause.STOP)

    types = {
        f"{required}-{urgent}": {
            "channels": CHANNELS,
            "body": "{{ text }}",
            "category": "news",
            "required": required,
            "priority": "urgent" if urgent else "normal",
        }
        for required, urgent in product([False, True], repeat=2)
    }
    wanted = {(case, one): expected(one, *case) for case in CASES for one in CHANNELS}
    with SmtpStandIn() as relay:
        store.configure(channels={"email": relay.table()}, types=types)
        store.service.workspaces.put("default", "xoxb-default", {})
        store.clock.set(MIDNIGHT)
        if known_at == "routing":
            store_wishes()
        ids = {}
        for number, case in enumerate(CASES):
            to = [{"person": str(number), **addresses(number)}]
            [notice] = store.submit(type=f"{case[1]}-{case[3]}", to=to)["notices"]
            ids |= {(case, one["channel"]): one["id"] for one in notice["deliveries"]}

        def outcomes():
            return {key: outcome(store.delivery(id)) for key, id in ids.items()}

        if known_at == "routing":
            held_back = {key: one for key, one in wanted.items() if one != "goes"}
            assert held_back.items() <= outcomes().items()
        else:
            store_wishes()
        with store.worker():
            due = "SELECT 1 FROM deliveries WHERE status IN ('queued', 'sending') AND due_at < ?"
            wait_until(lambda: not store.sql(due, MORNING))
    assert outcomes() == wanted
    calls = len(relay.mails) + len(store.twilio.messages) + len(store.slack.posts)
    assert calls + len(CASES) == list(wanted.values()).count("goes")


@pytest.mark.parametrize(
    ("suppression", "required", "reason"),
    [
        ({"cause": Cause.UNSUBSCRIBE, "tenant": "default", "category": "t"}, False, "unsubscribed"),
        ({"cause": Cause.UNSUBSCRIBE, "tenant": "default", "category": "t"}, True, None),
        ({"cause": Cause.UNSUBSCRIBE, "tenant": "default", "category": "other"}, False, None),
        ({"cause": Cause.UNSUBSCRIBE, "tenant": "other", "category": "t"}, False, None),
        ({"cause": Cause.COMPLAINT, "tenant": "default"}, False, "suppressed"),
        ({"cause": Cause.COMPLAINT, "tenant": "default"}, True, None),
        ({"cause": Cause.COMPLAINT, "tenant": "other"}, False, None),
        ({"cause": Cause.REFUSAL, "until": 9e9}, True, "opted_out"),
        ({"cause": Cause.REFUSAL, "until": 1}, False, None),
    ],
)
def test_a_suppression_reaches_as_far_as_its_cause(embedded, suppression, required, reason):
    embedded.configure(types={"t": {"channels": ["text"], "body": "a", "required": required}})
    suppress(PHONE, **suppression)
    id = embedded.queue(type="t", to=[ANA | {"phone": PHONE}])
    assert embedded.delivery(id).reason == reason


def test_a_request_and_then_a_recipient_narrow_the_channels(embedded):
    to = [ANA, {"person": "bo", "channels": ["text", "email"]}, {"person": "cy", "channels": []}]
    result = embedded.submit(type="personal", to=to, channels=["console", "text", "hq"])
    made = [[one["channel"] for one in notice["deliveries"]] for notice in result["notices"]]
    assert made == [["console", "text"], ["text"], []]
    reasons = {name: one["reason"] for name, one in result["notices"][1]["channels"].items()}
    assert (reasons["console"], reasons["email"], reasons["hq"]) == (
        "not_requested",
        "not_requested",
        "not_offered",
    )


def test_a_stored_address_is_read_again_at_the_claim_and_a_given_one_wins(store):
    store_person(phone=PHONE, name="Ana", locale="de")
    store.configure(types={"sms": {"body": "{{ text }} {{ recipient.name }} {{ 1.5 | number }}"}})
    store.queue("stored", type="sms", to=[ANA])
    store.queue("given", type="sms", to=[ANA | {"phone": "+12025550144", "locale": "en"}])
    store_person(phone="+12025550145")
    with store.worker():
        store.wait_until_settled()
    assert {one.body: one.to for one in store.twilio.messages} == {
        "stored Ana 1,5": "+12025550145",
        "given Ana 1.5": "+12025550144",
    }
    assert people.get("default", "ana").phone == "+12025550145"


def test_an_address_that_changes_between_the_gate_and_the_claim_is_not_used(store):
    store_person(phone=PHONE)
    id = store.queue(type="sms", to=[ANA])
    passed_the_gate = history.peek([id])
    store_person(phone="+12025550145")
    Pipeline(store.service, LocalBroker()).claim(passed_the_gate)
    with store.worker():
        store.wait_until_settled()
    assert [one.to for one in store.twilio.messages] == ["+12025550145"]


def test_a_retry_is_decided_afresh(store):
    store.clock.set(MIDNIGHT)
    id = store.queue(type="sms", to=[ANA])
    store_person(phone=PHONE, muted={"*": [Channel.TEXT]})
    with pytest.raises(Conflict, match=r"\(muted\): The application muted text for everything at"):
        actions.retry(store.service, id, "op")
    store_person(phone=PHONE, timezone="UTC", quiet_hours=NIGHT)
    again = actions.retry(store.service, id, "op").delivery
    assert again.due_at == MORNING
    assert store.explanation(again.id).endswith("quiet hours to end, at 2031-01-15 08:00:00 UTC.")


def test_a_skip_at_the_claim_says_who_muted_it_and_when(store):
    store.clock.set(MIDNIGHT)
    id = store.queue(type="sms", to=[ANA | {"phone": PHONE}])
    store_person(muted={"sms": [Channel.TEXT]})
    with store.worker():
        store.wait_for(id, "skipped")
    assert store.explanation(id).startswith(
        "The application muted text for 'sms' at 2031-01-15 00:00:0"
    )


def test_a_retry_that_comes_due_in_quiet_hours_waits_for_their_end(site):
    site.configure(
        delivery={"retry_base_seconds": 600, "retry_cap_seconds": 600},
        people={"timezone": "America/New_York", "quiet_hours": NIGHT},
    )
    # The clocks go forward in this night, so it is an hour shorter.
    site.clock.set(datetime.fromisoformat("2031-03-08T20:55-05:00"))
    morning = datetime.fromisoformat("2031-03-09T08:00-04:00").timestamp()
    site.twilio.fail(faults.Refuse(21611), times=1)
    id = site.queue(type="sms", to=[ANA | {"phone": PHONE}])
    with site.worker():
        wait_until(lambda: site.events(id) == ["queued", "sending", "queued"])
    site.clock.advance(900)
    with site.worker():
        wait_until(lambda: site.delivery(id).due_at == morning)
    assert (site.delivery(id).attempts, site.twilio.messages) == (1, [])
    site.clock.set(morning)
    with site.worker():
        assert site.wait_for(id, "sent").attempts == 2


def test_new_quiet_hours_release_what_waited_but_not_before_it_is_due(store):
    store.clock.set(MIDNIGHT)
    store_person(phone=PHONE, timezone="UTC", quiet_hours=NIGHT)
    now = store.queue(type="sms", to=[ANA])
    later = store.queue(type="sms", to=[ANA], send_at="2031-01-15T03:00:00Z")
    assert store.delivery(now).due_at == store.delivery(later).due_at == MORNING
    store_person(phone=PHONE, timezone="UTC", quiet_hours=[])
    assert store.delivery(later).due_at == MIDNIGHT + 3 * 3600
    with store.worker():
        store.wait_for(now, "sent")


def test_an_urgent_message_passes_one_that_waits_in_the_same_conversation(store):
    store.configure(
        channels={"slack": {"room_interval_seconds": 0.01}},
        people={"timezone": "UTC", "quiet_hours": NIGHT},
        types={"page": {"channels": ["slack"], "body": "{{ text }}", "priority": "urgent"}},
    )
    store.service.workspaces.put("default", "xoxb-default", {"ops": "C0OPS"})
    store.clock.set(MIDNIGHT)
    to = [ANA | {"slack_user": "U0ANA"}]
    store.queue("can wait", type="chat", to=to)
    ids = [store.queue("cannot", type="page", to=to), store.queue("to a room", type="chat")]
    with store.worker():
        assert [store.wait_for(id, "delivered").attempts for id in ids] == [1, 1]
    assert sorted(store.texts()) == ["cannot", "to a room"]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ('people.quiet_hours = ["21:00", "08:00"]', "people: quiet_hours: needs a timezone"),
        ('people.quiet_hours = ["9pm", "08:00"]', "people.quiet_hours[0]: must be a time of day"),
        ('people.quiet_hours = ["21:00"]', "must be a start and an end"),
        ('people.quiet_hours = ["8:00", "08:00"]', "starts and ends at the same time"),
        ('types.a = { channels = ["text"], body = "a", priority = "high" }', "types.a.priority"),
        ('types.a = { channels = ["text"], body = "a", category = "*" }', "stands for all"),
    ],
)
def test_a_bad_setting_is_named(config, cause):
    with pytest.raises(SetupError) as error:
        parse_settings(config.encode())
    assert cause in str(error.value)
