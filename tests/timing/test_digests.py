"""A recipient's notices are gathered into one message."""

import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handbell import actions, intake
from handbell.standins import SmtpStandIn
from notices import documents
from notices.channel import Channel
from notices.errors import Refusal, SetupError
from notices.request import parse_request
from notices.times import timestamp
from notices.window import Window
from storage import digest_windows
from storage.reads import history

from ..mail import relays
from ..people.dumps import attachment, dump, found_in
from ..people.test_decision import store_person
from .support import bodies, delivery_ids, person, text_type, unread

LIST = "{{ count }}: {% for item in items %}{{ item.text }} {% endfor %}"
ANA = [person(person="ana")]
EVENING = datetime(2027, 3, 1, 20, 55, tzinfo=UTC)


def with_digest(site, digest=None, **settings):
    digest = {"window_seconds": 600, "body": LIST} | (digest or {})
    comment = text_type(channels=["console", "text"], digest=digest) | settings
    site.configure(types={"comment": comment})


def comment(site, text, post=None, **fields):
    data = {"text": text, "post": post}
    return site.submit(**{"type": "comment", "to": [person()], "data": data, **fields})


def texted(site):
    with site.worker():
        site.wait_until_settled()
    return sorted(bodies(site))


def test_forty_comments_make_one_text_and_forty_inbox_items(store):
    with_digest(store, category="activity", priority="bulk")
    ids = [delivery_ids(comment(store, f"c{n}"))[0] for n in range(40)]
    assert unread(store) == 40
    assert len({store.delivery(id).due_at for id in ids}) == 1
    store.clock.advance(500)
    store.sweep()
    assert store.close_windows() == 0
    assert {store.delivery(id).status for id in ids} == {"queued"}
    store.clock.advance(100)
    assert texted(store) == ["40: " + " ".join(f"c{n}" for n in range(40))]

    [(status, reason, digest)] = {(d.status, d.reason, d.digest) for d in map(store.delivery, ids)}
    assert (status, reason) == ("cancelled", "digested")
    [(_, [carrier])] = history.request_with_notice(digest).notices
    assert (carrier.channel, carrier.terms[:3]) == ("text", ("comment", "activity", "bulk"))
    assert unread(store) == 40
    assert store.sql("SELECT 1 FROM digest_items UNION SELECT 1 FROM digest_data") == []


def test_windows_are_apart_by_tenant_recipient_address_and_value(store):
    with_digest(store, {"by": "post"})
    differences = {
        "plain": {},
        "tenant": {"tenant": "other"},
        "recipient": {"to": [person(person="bob")]},
        "address": {"to": [person(phone="+12025550199")]},
        "number": {"post": 1},
        "string": {"post": "1"},
        "own": {"to": [person(data={"post": 2})]},
    }
    for _ in range(2):
        for name, fields in differences.items():
            comment(store, name, **fields)
    store.clock.advance(600)
    assert texted(store) == sorted(f"2: {name} {name}" for name in differences)


def test_a_notice_joins_when_it_comes_due_and_a_lone_one_goes_as_itself(store):
    with_digest(store)
    now = store.clock.now()
    comment(store, "late", send_at=timestamp(now + 700))
    comment(store, "soon", send_at=timestamp(now + 300))
    comment(store, "now")
    store.clock.advance(5000)
    assert texted(store) == ["2: now soon", "late"]


def test_what_is_withdrawn_superseded_or_expired_meanwhile_is_left_out(store):
    with_digest(store)
    opener = comment(store, "withdrawn")
    store.clock.advance(300)
    comment(store, "superseded", topic="t")
    comment(store, "expired", expires_at=timestamp(store.clock.now() + 100))
    kept = comment(store, "kept")
    comment(store, "newer", topic="t")
    assert actions.withdraw(opener["id"]).cancelled == delivery_ids(opener)
    store.clock.advance(300)
    assert texted(store) == ["2: kept newer"]

    digest = history.request_with_notice(store.delivery(delivery_ids(kept)[0]).digest)
    withdrawal = actions.withdraw(kept["id"])
    assert withdrawal.cancelled == []
    assert digest.notices[0][1][0].id in withdrawal.too_late


def test_a_mute_meanwhile_skips_each_of_them(embedded):
    with_digest(embedded)
    ids = [delivery_ids(comment(embedded, text, to=ANA))[0] for text in "ab"]
    store_person(muted={"comment": [Channel.TEXT]})
    embedded.clock.advance(600)
    assert texted(embedded) == []
    assert [embedded.delivery(id).reason for id in ids] == ["muted", "muted"]


def test_a_window_stays_open_through_quiet_hours_and_closes_if_they_are_lifted(store):
    with_digest(store)
    store.clock.set(EVENING)
    store_person(quiet_hours=["21:00", "08:00"], timezone="UTC")
    first = delivery_ids(comment(store, "evening", to=ANA))[0]
    assert store.delivery(first).due_at == datetime(2027, 3, 2, 8, tzinfo=UTC).timestamp()
    store.clock.advance(3600)
    assert store.close_windows() == 0
    assert digest_windows.due() == []
    comment(store, "night", to=ANA)
    store.clock.advance(10.5 * 3600)
    assert texted(store) == ["2: evening night"]

    store.clock.set(EVENING.timestamp() + 86400)
    for text in "ab":
        comment(store, text, to=ANA)
        store.clock.advance(3600)
        assert store.close_windows() == 0
    store_person(quiet_hours=[], timezone="UTC")
    assert texted(store) == ["2: a b", "2: evening night"]


@given(
    st.floats(1.79e9, 1.83e9),
    st.sampled_from(["00:00", "02:30", "08:00"]),
    st.sampled_from(["UTC", "Europe/Paris", "America/Santiago", "Australia/Lord_Howe"]),
)
def test_a_daily_window_closes_at_the_next_such_time_on_the_persons_clock(opens_at, at, zone):
    closes_at = Window("null", None, at, zone).closes_after(opens_at)
    assert 0 < closes_at - opens_at <= 25 * 3600
    before, then = (datetime.fromtimestamp(closes_at + s, ZoneInfo(zone)) for s in (-3601, 0))
    assert f"{then:%H:%M}" == at or before.utcoffset() < then.utcoffset()


def test_the_templates_see_the_count_and_the_first_fifty_as_they_were_written(embedded, request):
    body = "{{ count }} {{ items | length }} {{ items[0].price }} {{ items[49].n }}"
    with_digest(embedded, {"body": "-", "locales": {"fr": {"body": body}}}, body="x")
    for n in range(60):
        to = json.dumps([person(locale="fr-CA", data={"n": n})])
        raw = f'{{"type": "comment", "to": {to}, "data": {{"price": 1.50, "n": "unused-value"}}}}'
        intake.submit(embedded.service, parse_request(raw.encode()))
    embedded.clock.advance(600)
    assert texted(embedded) == ["60 50 1.50 49"]
    assert found_in(dump(embedded, request), ["unused-value"]) == []


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner | st.text()),
    max_leaves=10,
)


@settings(max_examples=30)
@given(JSON)
def test_stored_data_reads_back_the_same(value):
    assert documents.from_stored(documents.as_stored(value)) == value


@pytest.mark.parametrize(
    ("digest", "cause"), [({"body": "{{ items[0].txet }}"}, "txet"), (None, "has no digest")]
)
def test_all_go_as_themselves_if_the_digest_cannot_be_rendered(embedded, digest, cause):
    with_digest(embedded)
    ids = [delivery_ids(comment(embedded, text))[0] for text in "ab"]
    embedded.configure(types={"comment": {"digest": digest}})
    embedded.clock.advance(600)
    assert texted(embedded) == ["a", "b"]
    assert cause in history.events(ids[0])[1].detail


def test_a_mailed_digest_bears_the_tenants_name_and_one_with_a_file_goes_at_once(embedded):
    to = [{"person": "ann", "email": "ann@example.test"}]
    with SmtpStandIn() as relay:
        relays.install(embedded, relay)
        digest = {
            "title": "{{ count }} new",
            "html": "{% for i in items %}{{ i.text }}{% endfor %}",
        }
        with_digest(embedded, digest, channels=["email"], from_name="Club {{ post }}")
        ids = [delivery_ids(comment(embedded, text, 7, to=to), "email") for text in ("<b>", "two")]
        alone = comment(embedded, "file", 7, to=to, attachments=[attachment("a file")])
        with embedded.worker():
            embedded.wait_for(delivery_ids(alone, "email")[0], "sent")
            embedded.clock.advance(600)
            embedded.wait_until_settled()
    [(_, [carrier])] = history.request_with_notice(embedded.delivery(ids[0][0]).digest).notices
    parts = embedded.words(carrier.id).parts
    assert (parts.subject, parts.from_name, parts.html) == ("2 new", "Club 7", "&lt;b&gt;two")
    assert len(relay.mails) == 2


def test_the_rest_of_a_window_too_large_for_one_digest_makes_the_next(embedded):
    with_digest(embedded, {"body": "{{ count }}"})
    fields = {"type": "comment", "to": [person()], "channels": ["text"]}
    embedded.submit_many([fields] * (digest_windows.MAX_ITEMS + 2))
    embedded.clock.advance(601)
    assert texted(embedded) == [str(digest_windows.MAX_ITEMS), "2"]


def test_data_without_the_field_that_windows_go_by_is_refused(embedded):
    with_digest(embedded, {"by": "post.id"})
    comment(embedded, "fine", post={"id": None})
    with pytest.raises(Refusal, match=r"data: lacks 'post\.id'"):
        comment(embedded, "lost", post=7)


@pytest.mark.parametrize(
    ("digest", "settings", "cause"),
    [
        ({"at": "08:00"}, {}, "but not both"),
        ({"by": "{{ post }}"}, {}, "without braces"),
        ({"locales": "fr"}, {}, "locales: must be a table"),
        ({}, {"unless_read_within_seconds": 600}, "seconds for each channel"),
        ({"window_seconds": None}, {}, "either window_seconds"),
        ({}, {"sensitive": True, "channels": ["text"]}, "remove digest"),
        ({}, {"channels": ["console"]}, "digest is never used"),
        ({"bodies": {"slack": "x"}}, {}, "digest.bodies.slack is never used"),
        ({"html": "<p>x</p>"}, {}, "digest.html: is never used"),
        ({"body": "{% for %}"}, {}, "digest.body"),
    ],
)
def test_a_digest_that_cannot_work_stops_start_up(embedded, digest, settings, cause):
    with pytest.raises(SetupError, match=f"types.comment.*{cause}"):
        with_digest(embedded, digest, **settings)


def test_one_that_joins_in_quiet_hours_leaves_the_rest_of_its_window_untouched(embedded):
    with_digest(embedded)
    embedded.clock.set(EVENING)
    store_person(quiet_hours=["21:00", "08:00"], timezone="UTC")
    versions = []
    first = delivery_ids(comment(embedded, "evening", to=ANA))[0]
    for _ in range(3):
        comment(embedded, "night", to=ANA)
        embedded.clock.advance(3600)
        assert embedded.close_windows() == 0
        versions.append(embedded.delivery(first))
    assert len(set(versions)) == 1


def test_one_that_is_called_off_before_it_comes_due_opens_no_window(store):
    with_digest(store)
    actions.withdraw(comment(store, "never", send_at=timestamp(store.clock.now() + 100))["id"])
    store.clock.advance(650)
    comment(store, "a")
    store.clock.advance(100)
    store.close_windows()
    comment(store, "b")
    store.clock.advance(500)
    assert texted(store) == ["2: a b"]
