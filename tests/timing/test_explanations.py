"""What `show`, `status`, `check` and previews say of things that wait."""

import pytest

from handbell import config_advice, health, preview
from handbell.offline import OfflineIntake
from notices.request import parse_request
from storage import inbox_marks
from storage.batching import batches

from ..monitoring.test_metrics import endpoint
from ..support.waiting import wait_until
from .support import delivery_ids, people, person, text_type
from .test_daily_limit import PUT_OFF, limited
from .test_digests import EVENING, comment, with_digest
from .test_fallbacks import nudge, with_fallback


def test_a_digested_delivery_leads_to_its_digest_and_back(embedded):
    with_digest(embedded)
    embedded.clock.set(EVENING)
    ids = [delivery_ids(comment(embedded, text))[0] for text in "ab"]
    assert "waits for a digest, whose window closes at 2027-03-01 21:05" in embedded.explanation(
        ids[1]
    )
    embedded.clock.advance(601)
    assert "no worker is running" in embedded.explanation(ids[1])
    embedded.close_windows()
    digest = embedded.delivery(ids[0]).digest
    assert f"`handbell show {digest}`" in embedded.explanation(ids[0])
    shown = embedded.cli("show", digest).stdout
    assert "This is a digest of 2." in shown
    assert all(embedded.delivery(id).notice_id in shown for id in ids)
    assert [one["id"] for one in embedded.json("list", "--digest", digest)] == ids[::-1]


def test_a_fallback_says_whether_the_reading_or_the_send_came_first(embedded):
    with_fallback(embedded)
    (early, stopped), (late, sent) = nudge(embedded), nudge(embedded)
    assert "It is a fallback, and waits until" in embedded.explanation(sent)
    assert "cancelled if the notice is read first" in embedded.explanation(sent)
    inbox_marks.mark_read(early, "default")
    embedded.clock.advance(600)
    with embedded.worker():
        embedded.wait_until_settled()
    assert "read" not in embedded.explanation(sent)
    inbox_marks.mark_read(late, "default")
    assert embedded.explanation(stopped).endswith("so this fallback was not sent.")
    assert "while the notice was unread" in embedded.explanation(sent)
    assert embedded.explanation(sent).endswith("too late to stop this fallback.")


def test_a_withdrawn_batch_explains_what_has_yet_to_be_cancelled(embedded):
    result = embedded.submit(type="personal", to=[person()], batch="b")
    [text], [console] = delivery_ids(result), delivery_ids(result, "console")
    batches.withdraw("default", "b", None)
    assert embedded.delivery(text).status == "queued"
    assert "Its batch was withdrawn" in embedded.explanation(text)
    assert "It left the inbox when it was withdrawn" in embedded.explanation(console)


def test_bulk_says_that_others_go_first(embedded):
    embedded.configure(channels={"text": {"per_minute": 1}})
    ids = delivery_ids(embedded.submit(type="sms", to=people(3), batch="b"))
    with embedded.worker():
        wait_until(
            lambda: (
                "It is bulk, so urgent and normal messages go first"
                in embedded.explanation(ids[-1])
            )
        )


def test_the_daily_limit_shows_in_explanations_status_and_metrics(embedded):
    limited(embedded, 10)
    news = delivery_ids(embedded.submit(type="news", to=people(10)))
    with embedded.worker():
        wait_until(lambda: embedded.sql(PUT_OFF) == [(1,)])
        skipped = embedded.queue("x" * 161, type="sms", to=[person()])
        embedded.wait_for(skipped, "skipped")
    [put_off] = [id for id in news if embedded.delivery(id).status == "queued"]
    assert "waits for the next day, at 2027-03-0" in embedded.explanation(put_off)
    assert "past its limit of 10 segments a day" in embedded.explanation(skipped)
    said = " ".join(embedded.cli("status").stdout.split())
    assert "At daily limit default: 9 segments used, until 2027-03-02" in said
    assert "Queued text: 1 bulk" in said
    with endpoint(embedded.service) as scrape:
        seen = scrape()
    assert seen("tenants_at_daily_limit") == 1
    assert seen("sends_total", channel="text", priority="bulk") == 9
    assert seen("sends_total", channel="text", priority="normal") == 0


def test_the_backlog_is_told_by_priority_and_as_a_whole(store):
    store.configure(types={"news": text_type(priority="bulk")})
    store.submit(type="news", to=people(2))
    store.clock.advance(1000)
    store.submit(type="sms", to=people(3), batch="b")
    store.submit(type="sms", to=people(1))
    with endpoint(store.service) as scrape:
        seen = scrape()
    assert seen("open_deliveries", channel="text", status="queued") == 6
    assert seen("queued_deliveries", channel="text", priority="bulk") == 5
    assert seen("oldest_due_seconds", channel="text") >= 1000
    assert seen("oldest_due_by_priority_seconds", channel="text", priority="bulk") >= 1000
    assert seen("oldest_due_by_priority_seconds", channel="text", priority="normal") < 500
    queued = health.status(store.service)["queued"]
    assert [(one["priority"], one["deliveries"]) for one in queued] == [("normal", 1), ("bulk", 5)]


@pytest.mark.parametrize(
    ("digest", "settings", "warned"),
    [
        ({}, {}, None),
        ({}, {"expires_after_seconds": 601}, None),
        ({}, {"expires_after_seconds": 600}, "raise expires_after_seconds above 600,"),
        ({}, {"expires_after_seconds": 650, "unless_read_within_seconds": {"text": 90}}, "690,"),
        ({"window_seconds": None, "at": "08:00"}, {"expires_after_seconds": 3600}, "86400,"),
        ({"title": "{% set n = count %}{{ n }} {{ recipient.name }} {{ range(2) }}"}, {}, None),
        ({"title": "On {{ post }}"}, {}, "types.comment.digest.title uses post"),
        ({"locales": {"fr": {"body": "{{ text }}"}}}, {}, "digest.locales.fr.body uses text"),
        ({}, {"locales": {"fr": {"body": "x"}}}, "add [types.comment.digest.locales.fr]"),
        ({"locales": {"fr": {"body": "x"}}}, {"locales": {"fr-CA": {"body": "x"}}}, None),
        ({"title": "t", "locales": {"fr": {"body": "x"}}}, {}, "digest.locales.fr has its own"),
    ],
)
def test_check_warns_of_a_digest_that_cannot_be_what_was_meant(embedded, digest, settings, warned):
    with_digest(embedded, digest, **settings)
    found = [one for one in config_advice.warnings(embedded.service.settings) if "digest" in one]
    assert [warned in one for one in found] == ([True] if warned else [])


def test_previews_say_what_a_channel_would_wait_for(embedded):
    with_digest(embedded, unless_read_within_seconds={"text": 90})
    line = '{"type": "comment", "to": [{"person": "u1", "phone": "+12025550143"}], '
    line += '"data": {"text": "hi"}, "send_at": "2035-01-01T23:00:00Z"}'
    embedded.configure(people={"timezone": "UTC", "quiet_hours": ["22:00", "08:00"]})
    plan = OfflineIntake(embedded.environment).plan(parse_request(line.encode()))
    waits = {one["channel"]: one["waits"] for one in preview.view(plan)["notices"][0]["deliveries"]}
    assert waits == {
        "console": None,
        "text": "It waits 90 seconds, and goes only if still unread. It joins a digest, whose "
        "window closes 600 seconds after its first notice. It waits for quiet hours to end, at "
        "2035-01-02 08:00:00 UTC.",
    }
    rehearsed = embedded.cli("submit", "-", "--dry-run", stdin=line).stdout
    assert "text selected (waits: fallback, digest, quiet hours)" in rehearsed
    whom = ("--person", "u1", "--phone", "+12025550143")
    tried = embedded.cli("send", "comment", *whom, "--data", "text=hi", "--dry-run").stdout
    assert "It joins a digest" in tried
