"""Every count leads to exactly its deliveries, and only what can be acted on needs attention."""

import html
import re
import time
from urllib.parse import parse_qs, urlsplit

from handbell import actions, batches, health
from handbell.standins import faults
from notices.ids import first_id_at
from notices.times import timestamp
from storage.queue import exhausted as unlettered
from storage.reads import history

from ..support.clock import expire
from ..support.waiting import wait_until
from ..timing.support import people
from ..timing.test_daily_limit import PUT_OFF, limited
from ..webhooks import support as hooks
from .test_timing import NAME, half_sent
from .visitor import PERSON, exhausted, seem_to_work, words

_LINK = re.compile(r'<a [^>]*href="(/deliveries\?[^"]+)"[^>]*>(.*?)</a>', re.DOTALL)
_COUNT = re.compile(r"(?:^|UTC: )([\d,]+)\b")


def counts_on(answer):
    """Each link to a list that states a number, with that number."""
    stated = [(address, _COUNT.search(text)) for address, text in _LINK.findall(answer.text)]
    return [(html.unescape(address), int(n[1].replace(",", ""))) for address, n in stated if n]


def rows_at(visitor, address):
    return visitor.listed(**parse_qs(urlsplit(address).query))


def made_ago(site, id, seconds):
    site.sql("DELETE FROM events WHERE delivery_id = ?", id)
    site.sql("DELETE FROM work WHERE delivery_id = ?", id)
    earlier = first_id_at("dlv", time.time() - seconds) + id[-10:]
    site.sql("UPDATE deliveries SET id = ?, status = 'sent' WHERE id = ?", earlier, id)
    return earlier


def busy(site):
    spent = site.queue_many("ab", tenant="acme")
    site.sql("UPDATE deliveries SET status = 'failed', reason = 'attempts_exhausted'")
    expire(site, spent[0])
    site.twilio.receipts = ()
    site.configure(types={"page": {"channels": ["hq"], "priority": "urgent", "body": "{{ text }}"}})
    half_sent(site)
    site.submit(type="personal", to=people(1), tenant="acme")
    site.sql("UPDATE deliveries SET status = 'ambiguous' WHERE id = ?", site.queue(tenant="acme"))
    for tenant in ("acme", "other"):
        site.queue_many(["due"] * 19, tenant=tenant)
        site.queue_many(["urgent"] * 2, tenant=tenant, type="page")
        later = timestamp(time.time() + 7200)
        site.queue_many(["later"] * 63, tenant=tenant, send_at=later)
        for hours in (3, 23.83, 24.2):
            made_ago(site, site.queue(tenant=tenant), hours * 3600)
    site.sql("UPDATE deliveries SET due_at = due_at - 600 WHERE status = 'queued'")
    site.sql("DELETE FROM connections")
    site.sql("INSERT INTO connections (name, held_since, held_code) VALUES ('hq', 1, 'revoked')")
    site.sql("INSERT INTO connections (name, resume_at) VALUES ('text', epoch_now() + 900)")
    actions.pause("acme", None, "an-operator")


def test_every_count_total_and_bar_leads_to_exactly_its_deliveries(store, visit):
    busy(store)
    pages = [
        ("/", None, 25),
        ("/batches", None, 3),
        ("/batch", {"name": NAME, "tenant": "acme"}, 8),
        ("/people", {"id": people(1)[0]["person"], "tenant": "acme"}, 0),
    ]
    for tenant in (None, "acme"):
        visitor = visit(store).sign_in(tenant)
        for path, query, at_least in pages:
            answer = visitor.get(path, params=query)
            assert answer.status_code == 200
            assert len(counts_on(answer)) >= at_least
            assert answer.text.count("<rect") == answer.text.count('tabindex="-1"><rect')
            for address, count in set(counts_on(answer)):
                assert len(rows_at(visitor, address)) == count, address
            assert not tenant or not re.search(r"\bhandbell [a-z]|milestone", words(answer)), path
        [(everything, _)] = _LINK.findall(answer.text)
        assert len(rows_at(visitor, html.unescape(everything))) == answer.text.count('"outcome ')
    seen = visitor.read("/")
    for said in ("19 deliveries are due. 19 to review", "1 delivery ran out", "rate-limited text"):
        assert said in seen


def test_the_last_24_hours_are_24_hours(embedded, visit):
    made_ago(embedded, embedded.queue(), 24 * 3600 + 120)
    visitor = visit(embedded).sign_in()
    assert "No deliveries in the last 24 hours" in visitor.read("/")
    made_ago(embedded, embedded.queue(), 24 * 3600 - 60)
    assert "1 Delivered or sent" in visitor.read("/")


def test_what_cannot_be_retried_stops_needing_attention(site, visit):
    site.configure(
        delivery={"retry_base_seconds": 0.001, "retry_cap_seconds": 0.001, "sweep_seconds": 600},
        types={"code": {"channels": ["text"], "body": "{{ text }}", "sensitive": True}},
    )
    extras = {
        "stays": {},
        "expired": {},
        "withdrawn": {},
        "superseded": {"topic": "t"},
        "batch": {"batch": "b"},
        "muted": {},
        "sensitive": {"type": "code"},
    }
    ids = {
        name: site.queue(name, **{"type": "sms", "to": [PERSON | {"person": name}]} | more)
        for name, more in extras.items()
    }
    site.sql("UPDATE deliveries SET attempts = 7")
    site.twilio.fail(faults.RateLimit("0"), times=None)
    with site.worker():
        wait_until(
            lambda: sum(site.service.dead_letters().counts().values()) == len(ids), what="letters"
        )
    operator = visit(site).sign_in()
    assert "6 deliveries ran out" in operator.read("/")

    expire(site, ids["expired"])
    actions.withdraw(history.entry(ids["withdrawn"]).request.id)
    site.queue(type="sms", to=[PERSON | {"person": "superseded"}], topic="t")
    batches.withdraw("default", "b", None)
    site.cli("person", "set", "muted", "--mute", "*=text")
    previews = actions.retry_many(site.service, list(ids.values()), "someone", preview=True)
    assert [isinstance(one, actions.Retry) for one in previews] == [True] + [False] * 6
    assert "1 delivery ran out" in operator.read("/")
    assert operator.listed(awaits_retry="on") == [ids["stays"]]
    site.sweep()
    assert health.status(site.service)["dead_letters"] == 1

    site.cli("dead-letters", "--clear")
    assert "ran out" not in operator.read("/")


def test_exhausted_mail_is_not_alerted_on_once_it_has_expired(embedded):
    id = exhausted(embedded)
    embedded.sql("UPDATE deliveries SET channel = 'email'")
    assert unlettered.counts() == {"mail": 1}
    expire(embedded, id)
    assert (unlettered.counts(), unlettered.waiting()) == ({"mail": 0}, [])


def test_a_batch_says_what_it_waits_for(embedded, visit):
    limited(embedded, 10)
    embedded.submit(type="news", to=people(10), batch="big")
    with embedded.worker():
        wait_until(lambda: embedded.sql(PUT_OFF) == [(1,)])
    embedded.submit(batch="posts")
    visitor = visit(embedded).sign_in("default")
    answer = visitor.get("/batch?name=big")
    assert re.search("What it waits for .* daily limit .* 1 waiting", words(answer))
    for address, count in counts_on(answer):
        assert len(rows_at(visitor, address)) == count
    assert "daily limit" not in visitor.read("/batch", name="posts")


def test_a_webhook_that_lags_shows_to_operators_alone(embedded, visit):
    with hooks.Receiver() as receiver:
        hooks.configure(embedded, receiver)
        with embedded.worker():
            hooks.wait_to_stand(embedded, state="ok")
    hooks.tell(embedded, ["ana"])
    operator = visit(embedded).sign_in()
    assert "webhook" not in operator.read("/")
    embedded.clock.advance(660)
    hooks.feed()
    seem_to_work()
    assert "The webhook app is 11 minutes behind" in operator.read("/")
    assert "Nothing needs attention" in visit(embedded).sign_in("acme").read("/")
