"""The console channel, as a person's application reads it."""

import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

from notices.times import timestamp

from .support import problem

INBOX = "/v1/people/ana/inbox"


def bodies(caller, path=INBOX, **params):
    return [item["body"] for page in caller.pages(path, **params) for item in page["items"]]


def test_reading_changes_the_unread_count_and_no_delivery(each_api):
    acme = each_api.acme
    first, _ = acme.tell("<b>R&D</b>"), acme.tell("second")
    acme.tell("not hers", person="bo")
    before = acme.read(f"/v1/notices/{first['id']}")
    assert acme.read(INBOX)["unread"] == 2

    marked = acme.post(f"/v1/notices/{first['id']}/read").json()
    assert marked["read_at"] and (marked["title"], marked["body"]) == ("Hello", "<b>R&D</b>")
    assert acme.post(f"/v1/notices/{first['id']}/read").json() == marked
    inbox = acme.read(INBOX)
    assert (inbox["unread"], inbox["items"][1]) == (1, marked)
    assert bodies(acme, unread=True) == ["second"]
    after = acme.read(f"/v1/notices/{first['id']}")
    assert after["explanation"].startswith("It was read in the inbox")
    assert after == before | {"read_at": marked["read_at"], "explanation": after["explanation"]}


def test_a_scheduled_notice_shows_when_due_unless_it_was_called_off_by_then(each_api):
    acme = each_api.acme
    far = acme.tell("next year", send_at=timestamp(time.time() + 365 * 86400))
    assert bodies(acme) == []
    problem(acme.post(f"/v1/notices/{far['id']}/read"), 404)

    soon = timestamp(time.time() + 3600)
    withdrawn = acme.tell("withdrawn", send_at=soon)
    acme.post(f"/v1/requests/{withdrawn['request']}/withdraw")
    acme.tell("superseded", send_at=soon, topic="export")
    acme.tell("the latest word", send_at=soon, topic="export")
    each_api.site.clock.advance(7200)

    assert bodies(acme) == ["the latest word"]
    assert acme.read(INBOX)["unread"] == 1
    problem(acme.post(f"/v1/notices/{withdrawn['id']}/read"), 404)


def test_what_is_withdrawn_or_replaced_leaves_the_inbox_and_its_count(each_api):
    acme = each_api.acme
    for text in ("queued", "running", "finished"):
        acme.tell(text, topic="export")
    mistake = acme.tell("sent by mistake")
    acme.post(f"/v1/requests/{mistake['request']}/withdraw")
    assert (bodies(acme), acme.read(INBOX)["unread"]) == (["finished"], 1)
    assert acme.post(f"/v1/notices/{mistake['id']}/read").json()["status"] == "withdrawn"


def test_a_superseded_notice_stays_until_a_replacement_shows(each_api):
    acme, soon = each_api.acme, timestamp(time.time() + 3600)
    acme.tell("today's", topic="menu")
    never_shown = acme.tell("withdrawn before it was due", topic="menu", send_at=soon)
    acme.post(f"/v1/requests/{never_shown['request']}/withdraw")
    acme.tell("tomorrow's", topic="menu", send_at=timestamp(time.time() + 86400))

    each_api.site.clock.advance(7200)
    assert bodies(acme) == ["today's"]
    each_api.site.clock.advance(86400)
    assert bodies(acme) == ["tomorrow's"]


def test_withdrawing_a_notice_brings_back_none_and_also_removes_a_superseded_one(each_api):
    acme = each_api.acme
    acme.tell("replaced", topic="a")
    replacement = acme.tell("shown, then withdrawn", topic="a")
    waiting = acme.tell("superseded, then withdrawn", topic="b")
    acme.tell("not yet due", topic="b", send_at=timestamp(time.time() + 3600))
    for notice in (replacement, waiting):
        acme.post(f"/v1/requests/{notice['request']}/withdraw")
    assert bodies(acme) == []


def test_a_notice_that_falls_due_comes_in_above_those_submitted_after_it(api):
    api.acme.tell("scheduled", send_at=timestamp(time.time() + 3600))
    api.acme.tell("at once")
    api.site.clock.advance(3600)
    assert bodies(api.acme) == ["scheduled", "at once"]


def test_paging_neither_skips_nor_repeats_as_notices_arrive_and_are_read(each_api):
    acme, texts = each_api.acme, [f"old {n}" for n in range(10)]
    # One batch, so that all ten are due at the same instant.
    each_api.site.configure(types={"note": {"channels": ["console"], "body": "{{ text }}"}})
    each_api.site.queue_many(texts, type="note", tenant="acme", to=[{"person": "ana"}])
    seen = []
    for page in acme.pages(INBOX, limit=3, unread=True):
        seen += [item["body"] for item in page["items"]]
        acme.post(f"/v1/notices/{page['items'][-1]['id']}/read").raise_for_status()
        acme.tell("new")
    assert seen == texts[::-1]


def test_a_reader_misses_none_of_a_hundred_notices_that_arrive_while_it_pages(each_api):
    acme, seen = each_api.acme, []
    with ThreadPoolExecutor(8) as pool:
        writers = [pool.submit(acme.tell, str(n)) for n in range(100)]
        finished = False
        while not finished:
            finished = all(writer.done() for writer in writers)
            whole = acme.read(INBOX, limit=500)
            assert whole["unread"] == len(whole["items"]) - len(seen)
            for page in acme.pages(INBOX, limit=7, unread=True):
                for item in page["items"]:
                    seen.append(item["id"])
                    acme.post(f"/v1/notices/{item['id']}/read").raise_for_status()
    assert sorted(seen) == sorted(writer.result()["id"] for writer in writers)
    assert acme.read(INBOX)["unread"] == 0
    assert sorted(bodies(acme, limit=7), key=int) == [str(n) for n in range(100)]


def test_a_persons_id_may_hold_any_text(api):
    for person in ("org/7/ana", "a/inbox", "ana@example.com", "50% ?#", "Аня", "two\nlines", "/"):
        api.acme.tell(person, person=person)
        assert bodies(api.acme, f"/v1/people/{quote(person, safe='')}/inbox") == [person]


def test_a_notice_without_the_console_is_in_no_inbox(api):
    [notice] = api.acme.submit(type="sms", to=[{"person": "ana"}])["notices"]
    assert api.acme.read(INBOX) == {"items": [], "next_cursor": None, "unread": 0}
    problem(api.acme.post(f"/v1/notices/{notice['id']}/read"), 404)
