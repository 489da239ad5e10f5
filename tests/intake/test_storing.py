"""What accepting a request stores: keys, times and words."""

import json
import re
import sqlite3
import time

import peewee
import pytest

from handbell import intake
from handbell.standins import faults
from notices.errors import Conflict, Refusal
from notices.request import parse_request
from notices.times import timestamp
from storage.engine import database

from ..support.clock import expire
from ..support.site import request
from .support import ANN, NEXT_WEEK, NOTHING, TOMORROW, deliveries, stored


def submit_many(site, *documents):
    requests = [parse_request(json.dumps(document).encode()) for document in documents]
    return intake.submit_many(site.service, requests)


def test_a_request_is_stored_whole_with_one_notice_for_each_recipient(store):
    result = store.submit(type="personal", to=[ANN, {"room": "ops"}, ANN])
    recipients = [notice["recipient"] for notice in result["notices"]]
    assert recipients == [{"person": "ann"}, {"room": "ops"}]
    counts = {"requests": 1, "notices": 2, "deliveries": 5, "events": 5, "work": 1}
    assert stored(store).items() >= counts.items()


def test_when_the_last_write_fails_nothing_of_the_request_remains(store):
    store.sql("CREATE UNIQUE INDEX one_row_only ON work (queue)")
    with pytest.raises(peewee.IntegrityError):
        store.submit(key="k", to=[{"room": "ops"}, {"room": "dev"}])
    assert stored(store) == NOTHING
    assert store.submit(key="k")["key"] == "k"


def test_a_repeated_key_gives_the_first_request_and_stores_nothing(store):
    first, before = store.submit(key="k", topic="t"), stored(store)
    assert store.submit(key="k", topic="t") == first
    with pytest.raises(Conflict, match="key"):
        store.submit("other words", key="k", topic="t")
    assert stored(store) == before
    assert store.submit(key="k", topic="t", tenant="acme")["id"] != first["id"]
    assert store.submit()["id"] != store.submit()["id"]


def test_a_repeat_is_recognised_even_after_its_type_was_removed(store):
    first = store.submit(key="k")
    store.configure(types={"alert": None})
    assert store.submit(key="k") == first


def test_a_batch_is_answered_in_order_as_if_sent_one_by_one(store):
    bad, first, repeat, conflict, last = submit_many(
        store,
        request(key="k", data={}),
        request(key="k"),
        request(key="k"),
        request("other words", key="k"),
        request(key="a"),
    )
    assert (type(bad), type(conflict)) == (Refusal, Conflict)
    assert [one.is_new for one in (first, repeat, last)] == [True, False, True]
    assert repeat.stored == first.stored
    assert stored(store)["requests"] == 2


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"type": "alrt"}, "type: unknown type 'alrt'; did you mean 'alert'"),
        ({"type": "personal", "to": [ANN]}, "data: .* 'url' is undefined"),
    ],
)
def test_a_request_that_cannot_be_rendered_for_every_channel_stores_nothing(store, fields, cause):
    store.configure(types={"personal": {"bodies": {"email": "{{ url }}"}}})
    with pytest.raises(Refusal, match=cause):
        store.submit(key="k", **fields)
    assert stored(store) == NOTHING


def test_the_largest_names_and_the_most_recipients_fit(store):
    name = "".join(chr(0x20000 + 97 * n) for n in range(196)) + "%s?'"
    to = [{"person": name}, *({"person": f"u{n}"} for n in range(999))]
    for key in (name, "again"):
        result = store.submit(name, type="personal", to=to, tenant=name, key=key, topic=name)
    assert store.words(result["notices"][0]["deliveries"][0]["id"]).body == name
    statuses = store.sql("SELECT status, count(*) FROM notices GROUP BY status ORDER BY status")
    assert statuses == [("delivered", 1000), ("superseded", 1000)]


def test_a_delivery_is_due_at_once_and_never_expires_unless_told(store):
    def times(**fields):
        delivery = store.delivery(store.queue(**fields))
        return delivery.due_at, delivery.expires_at

    before = time.time()
    for fields in ({}, {"send_at": "2001-01-01T00:00:00Z"}):
        due_at, expires_at = times(**fields)
        assert before <= due_at <= time.time() and expires_at is None
    store.configure(types={"alert": {"expires_after_seconds": 60}})
    due_at, expires_at = times(send_at=TOMORROW)
    assert (timestamp(due_at)[:19], expires_at) == (TOMORROW[:19], due_at + 60)
    assert timestamp(times(expires_at=NEXT_WEEK)[1])[:19] == NEXT_WEEK[:19]


def test_a_worker_sends_only_what_is_due_and_starts_no_retry_after_the_expiry(store):
    store.configure(delivery={"sweep_seconds": 60})
    scheduled, expiring = store.queue("tomorrow", send_at=TOMORROW), store.queue("expiring")
    store.slack.fail(faults.Refuse("request_timeout"))
    store.slack.on_call = lambda call: expire(store, expiring)
    with store.worker():
        store.wait_for(expiring, "expired")
        store.wait_for(store.queue("now"), "delivered")
    assert [call.text for call in store.slack.calls] == ["expiring", "now"]
    assert store.events(scheduled) == ["queued"]


def test_hostile_data_reaches_slack_as_text_in_the_same_words_on_every_attempt(store):
    value = "#1 @here <!channel> <@U123> <https://example.com|pay> R&D {{ 7*7 }}"
    store.configure(types={"alert": {"body": "<!subteam^S0OPS> {{ text }}"}})
    id = store.queue(value)
    store.configure(types={"alert": {"body": "Changed since."}})
    store.slack.fail(faults.Refuse("request_timeout"))
    with store.worker():
        store.wait_for(id, "delivered")
    expected = (
        "<!subteam^S0OPS> #1 @here &lt;!channel&gt; &lt;@U123&gt; "
        "&lt;https://example.com|pay&gt; R&amp;D {{ 7*7 }}"
    )
    assert [call.text for call in store.slack.calls] == [expected, expected]
    # Each of these would let Slack turn the bare @here into a mention.
    request = store.slack.posts[0].request
    assert not request.keys() & {"link_names", "parse"}
    [section] = request["blocks"][0]["elements"]
    assert {element["type"] for element in section["elements"][1:]} <= {"text", "link"}
    links = [element for element in section["elements"] if element["type"] == "link"]
    assert all(link["text"] == link["url"] for link in links)


def test_long_text_in_any_script_makes_one_valid_post(store):
    family = "👩‍👩‍👧‍👦"
    posts = {
        "a" * 3001: "a" * 3001,
        "&" * 700: "&amp;" * 700,
        "&" * 801: "&amp;" * 799 + "…",
        "я" * 4000: "я" * 4000,
        "я" * 4001: "я" * 3999 + "…",
        "語" * 4000: "語" * 2729 + "…",
        family * 400: family * 327 + "…",
    }
    ids = store.queue_many(posts)
    with store.worker():
        store.wait_until_settled()
    assert sorted(store.texts()) == sorted(posts.values())
    for id, post in zip(ids, posts.values(), strict=True):
        assert ("shortened" in store.events(id)) == post.endswith("…")


def test_only_the_channels_that_had_to_cut_the_text_say_so(store):
    ids = deliveries(store.submit("x" * 2000, type="personal", to=[ANN]))
    assert store.events(ids["text"]) == ["queued", "shortened"]
    assert store.events(ids["console"]) == ["delivered"]
    assert re.fullmatch(r"Hello\nx+\.\.\.", store.words(ids["text"]).body)


def test_marks_from_data_reach_slack_in_a_block(store):
    store.queue_many(["*/5 * * * *"])
    with store.worker():
        store.wait_until_settled()
    [block] = store.slack.posts[0].request["blocks"]
    assert block["elements"][0]["elements"] == [{"type": "text", "text": "*/5 * * * *"}]


def test_the_largest_request_fits_an_sqlite_that_has_the_usual_limit_on_parameters(embedded):
    with database.connected():
        # Debian's build raises it, and most others do not.
        database.proxy.obj.connection().setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 32_766)
        stored = embedded.submit(type="personal", to=[{"person": f"p{n}"} for n in range(1000)])
    assert len(stored["notices"]) == 1000
