"""The search box, filters and paging."""

import random
from itertools import islice, product

from storage.reads import history, search
from storage.reads.history import Filter

from .visitor import PERSON


def test_one_box_takes_a_person_a_room_a_key_a_reference_or_an_id(store, visit):
    alert = store.queue(key="run-812")
    text = store.queue(type="sms", to=[PERSON])
    store.sql("UPDATE deliveries SET reference = 'SM1' WHERE id = ?", text)
    operator = visit(store).sign_in()
    for term, id in {"ops": alert, "run-812": alert, " u17\t": text, "SM1": text}.items():
        assert operator.listed(q=term) == [id]
    _, notice, request = history.entry(text)
    for id, path in (
        (text, f"/notices/{notice.id}"),
        (notice.id, f"/notices/{notice.id}"),
        (request.id, f"/requests/{request.id}"),
    ):
        assert operator.get("/deliveries", params={"q": id}).url.path == path
    assert "Nothing matches “u1”" in operator.read("/deliveries", q="u1")


def test_a_term_with_two_meanings_offers_the_other(embedded, visit):
    room, person = embedded.queue(), embedded.queue(type="sms", to=[{"person": "ops"}])
    operator = visit(embedded).sign_in()
    assert "There is also a room ops" in operator.read("/deliveries", q="ops")
    assert (operator.listed(q="ops"), operator.listed(q="ops", by="room")) == ([person], [room])


def test_a_notice_that_no_channel_applied_to_can_be_found(store, visit):
    [notice] = store.submit(to=[PERSON], key="run-1")["notices"]
    operator = visit(store).sign_in()
    for term in ("u17", "run-1"):
        assert f"/notices/{notice['id']}" in operator.get(f"/deliveries?q={term}").text
    assert "Nothing was sent" in operator.read(f"/notices/{notice['id']}")


def test_paging_keeps_the_filters_and_shows_each_delivery_once(store, visit):
    wanted = store.queue_many(["x"] * 101, tenant="a&b")
    others = store.queue_many(["x"] * 5, to=[{"room": "dev"}])
    operator = visit(store).sign_in()
    assert operator.listed() == (wanted + others)[::-1]
    assert operator.listed(q="ops") == wanted[::-1]
    assert operator.listed(tenant="a&b", status="queued", channel="hq") == wanted[::-1]
    assert "There is nothing older" in operator.read("/deliveries", before=wanted[0])


def test_paging_goes_on_from_a_delivery_that_was_purged(store):
    first, second, _ = store.queue_many("abc")
    store.sql("DELETE FROM requests WHERE id = ?", history.entry(second).request.id)
    for wanted in (Filter(), Filter(room=("ops",))):
        assert [entry.delivery.id for entry in history.entries(wanted, 9, second)] == [first]


def test_every_mix_of_filters_finds_what_reading_everything_would(store):
    """With more rows than the search samples, so that it has to choose among indexes."""
    rows = _history(store, notices=21_000)
    chosen = random.Random(7).sample(list(product(*_CHOICES)), 150)
    for status, tenant, channel, reason, subject in [*chosen, *_COMMON_WITH_RARE]:
        named = {"status": status, "tenant": tenant, "channel": channel, "reason": reason}
        given = {name: tuple(text.split()) for name, text in (named | subject).items() if text}
        wanted, found = Filter(**given), rows
        for name, values in given.items():
            found = [row for row in found if row.get(name) in values]
        by_notice = wanted.person or wanted.room
        found.sort(key=lambda row: (row["notice"] if by_notice else "", row["id"]), reverse=True)
        ids = [row["id"] for row in found]
        first = [entry.delivery.id for entry in history.entries(wanted, 3)]
        after = first[-1] if first else None
        second = [entry.delivery.id for entry in history.entries(wanted, 4, after)]
        assert first + second == ids[:7], wanted
        assert list(islice(search.oldest_first(wanted, 2), 7)) == ids[::-1][:7], wanted


# A space parts the values of a repeated filter.
_CHOICES = (
    (None, None, "delivered", "failed", "failed delivered failed"),
    (None, None, "big", "small", "small big"),
    (None, None, "hq", "slack", "slack text"),
    (None, None, "refused", "refused other"),
    (
        *({}, {}, {"room": "ops"}, {"person": "ops"}, {"key": "k700"}, {"reference": "r700"}),
        *({"room": "dev ops"}, {"key": "k700 k800 k710"}, {"reference": "r700 r710"}),
    ),
)
_COMMON_WITH_RARE = [
    ("failed", "big", None, None, {"room": "ops"}),
    ("failed queued", "big small", None, None, {"room": "ops dev"}),
    ("delivered", "big", "hq", None, {"room": "ops"}),
    (None, None, None, None, {"room": "ops"}),
    (None, None, None, None, {"room": "ops", "person": "ops"}),
    (None, None, None, None, {"room": "ops", "key": "k700"}),
]
_FILL = (
    """INSERT INTO requests (id, tenant, type, key, created_at)
       SELECT 'req_' || n, CASE WHEN n % 100 = 0 THEN 'small' ELSE 'big' END, 'alert',
              'k' || (n - 100000), 0 FROM numbers""",
    """INSERT INTO notices (id, request_id, tenant, kind, name, channels, status, due_at, in_inbox)
       SELECT 'ntc_' || n, id, tenant, CASE WHEN n % 101 = 0 THEN 'person' ELSE 'room' END,
              CASE WHEN n % 997 = 0 OR n % 7000 < 2 THEN 'dev' ELSE 'ops' END,
              '{}', 'delivered', 0, FALSE FROM numbers JOIN requests ON id = 'req_' || n""",
    # One notice in 70 has a second delivery, made later, as a retry is.
    """INSERT INTO deliveries (id, notice_id, tenant, channel, status, reason, reference, words_id,
           first_due_at, due_at, updated_at, lane, attempts, revisits, event_count)
       SELECT 'dlv_' || (n + later) || later, id, tenant,
              CASE WHEN later > 0 THEN 'slack' ELSE 'hq' END,
              CASE WHEN n % 90 = 0 THEN 'failed' ELSE 'delivered' END,
              CASE WHEN n % 90 = 0 THEN 'refused' END, 'r' || (n - 100000),
              '', 0, 0, 0, '', 0, 0, 0
       FROM numbers JOIN notices ON id = 'ntc_' || n,
            (SELECT 0 AS later UNION SELECT 5000) AS delays
       WHERE later = 0 OR n % 70 = 40""",
)


def _history(site, notices):
    numbers = f"""WITH RECURSIVE numbers (n) AS (
        SELECT 100000 UNION ALL SELECT n + 1 FROM numbers WHERE n < {100000 + notices})"""
    for statement in _FILL:
        site.sql(f"{numbers} {statement}".replace("%", "%%" if site.database_url else "%"))
    names = ("id", "notice", "status", "tenant", "channel", "reason", "reference", "key")
    everything = """
        SELECT d.id, n.id, d.status, d.tenant, channel, reason, reference, key, kind, name
        FROM deliveries d JOIN notices n ON n.id = notice_id JOIN requests r ON r.id = request_id
    """
    return [
        dict(zip(names, row, strict=True)) | {kind: name}
        for *row, kind, name in site.sql(everything)
    ]
