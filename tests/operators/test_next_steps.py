"""What an explanation says will happen, or can be done, is so."""

from datetime import UTC, datetime

import pytest

from handbell import actions, views
from handbell.explaining.reasons import Reader
from notices.errors import Conflict
from notices.outcome import Kind, Outcome, Result
from notices.times import timestamp
from storage import inbox_marks
from storage.reads import history

from ..people.test_decision import store_person
from ..recovery import crashes
from ..support.clock import expire
from ..timing.support import person
from ..timing.test_digests import comment, with_digest
from ..timing.test_fallbacks import nudge, with_fallback

NIGHT = datetime(2035, 1, 1, 23, tzinfo=UTC)


def told_to_wait(site, id, seconds):
    outcome = Outcome(Kind.RETRY, "ratelimited", rate_limited=True, delay=seconds)
    crashes.idle_pipeline(site).settle([Result(crashes.claim(site, id).attempt.id, outcome)])


def with_quiet_nights(site):
    site.configure(people={"timezone": "UTC", "quiet_hours": ["22:00", "08:00"]})


def sentence(notice_id):
    stored = history.request_with_notice(notice_id)
    return views.notice_view(stored.request, *stored.notices[0])["explanation"]


def test_no_attempt_is_promised_beyond_expiry_or_through_a_pause(embedded):
    soon = timestamp(embedded.clock.now() + 120)
    doomed, behind, lasting = (embedded.queue(expires_at=at) for at in (soon, soon, None))
    for id in (doomed, lasting):
        told_to_wait(embedded, id, 600)
    for id in (doomed, behind):
        assert "It will expire before then" in embedded.explanation(id)
        assert "next attempt" not in embedded.explanation(id)
    assert "The next attempt is at" in embedded.explanation(lasting)
    actions.pause(None, None, "ann")
    assert "has paused" in embedded.explanation(lasting)
    assert "next attempt" not in embedded.explanation(lasting)
    embedded.clock.advance(121)
    assert "so it will not be sent" in embedded.explanation(doomed)


def test_the_next_attempt_allows_for_quiet_hours(embedded):
    with_quiet_nights(embedded)
    embedded.clock.set(NIGHT.replace(hour=21, minute=55))
    id = embedded.queue(type="sms", to=[person()])
    told_to_wait(embedded, id, 600)
    assert embedded.explanation(id).endswith("The next attempt is at 2035-01-02 08:00:00 UTC.")


def test_one_that_was_muted_during_quiet_hours_says_that_it_will_be_skipped(store):
    with_quiet_nights(store)
    store.clock.set(NIGHT)
    id = store.queue(type="sms", to=[person()])
    assert "skipped" not in store.explanation(id)
    store_person("u1", muted={"*": ["text"]})
    assert "it will be skipped. The application muted text" in store.explanation(id)
    store.clock.advance(10 * 3600)
    with store.worker():
        assert store.wait_for(id, "skipped").reason == "muted"


@pytest.mark.parametrize("since", ["nothing", "expired", "withdrawn", "unmapped"])
def test_a_retry_is_advised_only_where_it_works(embedded, since):
    id = crashes.failed(embedded)
    if since == "expired":
        expire(embedded, id)
    elif since == "withdrawn":
        actions.withdraw(history.entry(id).request.id)
    elif since == "unmapped":
        embedded.configure(channels={"hq": {"rooms": {"ops": None}}})
    offers = {
        Reader.SHELL: f"`handbell retry {id}`",
        Reader.OPERATOR: "It can be retried",
        Reader.TENANT: "An operator can retry it",
    }
    offered = {offer in embedded.explanation(id, reader) for reader, offer in offers.items()}
    assert offered == {since == "nothing"}
    assert "[channels" not in embedded.explanation(id, Reader.TENANT)
    [answer] = actions.retry_many(embedded.service, [id], "ann")
    assert isinstance(answer, Conflict) == (since != "nothing")
    assert "handbell retry" not in embedded.explanation(id)


def test_a_notice_says_in_one_sentence_why_nothing_went(embedded):
    def said(**fields):
        return embedded.submit(**fields)["notices"][0]["explanation"]

    assert said() == "It is queued on hq."
    assert said(type="sms", to=[{"person": "u1"}]) == "It was skipped on text (no address)."
    assert said(type="sms") == "The type offers no channel that reaches a room."
    late = embedded.queue()
    expire(embedded, late)
    embedded.sweep()
    assert sentence(embedded.delivery(late).notice_id) == "It expired before it was sent on hq."
    with_digest(embedded)
    first, _ = (comment(embedded, text)["notices"][0]["id"] for text in "ab")
    assert "is queued on text for a digest" in sentence(first)
    embedded.clock.advance(601)
    embedded.close_windows()
    assert "was gathered into a digest on text" in sentence(first)


def test_a_notices_sentence_follows_readings_and_retries(embedded):
    with_fallback(embedded)
    notice, _ = nudge(embedded)
    assert (
        sentence(notice)
        == "It was put in the inbox, and is queued on text in case it stays unread."
    )
    inbox_marks.mark_read(notice, "default")
    assert sentence(notice).startswith("It was read in the inbox, and was not needed on text")
    failed = embedded.delivery(crashes.failed(embedded))
    assert sentence(failed.notice_id) == "It failed on hq."
    actions.retry(embedded.service, failed.id, "ann")
    assert sentence(failed.notice_id) == "It is queued on hq."


def test_show_aligns_long_events_and_leads_from_a_superseded_notice(embedded):
    old = embedded.queue(topic="t")
    claimed = crashes.claim(embedded, old)
    crashes.settle(embedded, claimed, Kind.UNKNOWN, "timeout")
    embedded.sql("UPDATE events SET kind = 'a_very_long_name', detail = 'x' WHERE number = 1")
    new = embedded.submit(topic="t")["notices"][0]["id"]
    shown = embedded.cli("show", old).stdout
    assert f"`handbell show {new}`" in shown
    assert "a_very_long_name x" in shown
    assert "ambiguous        timeout" in shown
