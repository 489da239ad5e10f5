"""The overview and a notice's page."""

import re
import time

from handbell import actions
from handbell.standins import faults
from notices.channel import Channel
from notices.ids import first_id_at
from notices.times import timestamp

from ..support.waiting import wait_until
from .visitor import PERSON, ambiguous, exhausted, seem_to_work


def test_an_empty_installation_says_what_to_expect(store, visit):
    operator, acme = visit(store).sign_in(), visit(store).sign_in("acme")
    for visitor in (operator, acme):
        assert "No worker is running" in visitor.read("/")
    seem_to_work()
    for sentence in ("Nothing needs attention", "No deliveries in the last", "Nothing is queued"):
        assert sentence in acme.read("/")
    assert "No deliveries yet" in acme.read("/deliveries")
    assert "No delivery passes these filters" in acme.read("/deliveries", status="failed")


def test_doubts_and_exhaustion_need_attention_from_their_own_tenant_until_retried(store, visit):
    spent = exhausted(store, tenant="acme")
    ambiguous(store, tenant="acme")
    operator, acme, globex = (visit(store).sign_in(t) for t in (None, "acme", "globex"))
    for visitor in (operator, acme):
        assert "1 delivery is in doubt" in visitor.read("/")
        assert "1 delivery ran out of attempts" in visitor.read("/")
    seem_to_work()
    assert "Nothing needs attention" in globex.read("/")
    assert operator.listed(reason="attempts_exhausted", unretried="on") == [spent]
    actions.retry(store.service, spent, "an-operator")
    assert "ran out of attempts" not in operator.read("/")
    assert operator.listed(reason="attempts_exhausted", unretried="on") == []


def test_a_tenant_sees_the_holds_pauses_and_late_work_that_touch_it(store, visit):
    store.queue(tenant="acme")
    store.queue(tenant="globex", type="sms", to=[PERSON])
    store.queue(tenant="acme", send_at=timestamp(time.time() + 3600))
    store.sql("UPDATE deliveries SET due_at = due_at - 600")
    for name in ("hq", "text", "slack/acme", "slack/globex"):
        hold = "INSERT INTO connections (name, held_since, held_code) VALUES (?, 1, 'revoked')"
        store.sql(hold, name)
    for tenant, channel in (("acme", None), ("globex", None), (None, Channel.HQ)):
        actions.pause(tenant, channel, "an-operator")

    everything, own = (visit(store).sign_in(tenant).read("/") for tenant in (None, "acme"))
    assert len(re.findall(r"connection \S+ is held", everything)) == 4
    assert re.findall(r"connection (\S+) is held", own) == ["hq", "slack/acme"]
    assert "paused: hq for every tenant" in own
    assert "paused: every channel for acme" in own
    assert re.findall(r"Work on (\w+) has been due for 1\d minutes", everything) == ["hq", "text"]
    assert re.search(r"Oldest due hq normal 2 1 1\d minutes$", own)
    assert "globex" not in own


def test_the_chart_counts_the_last_days_outcomes_by_hour(store, visit):
    now = time.time()
    for ago, tenant, status in [
        (3, "acme", "failed"),
        (3, "globex", "expired"),
        (3, "acme", "sent"),
        (20, "acme", "cancelled"),
        (25, "acme", "failed"),
    ]:
        id = store.queue(tenant=tenant)
        store.sql("DELETE FROM events")
        earlier = first_id_at("dlv", now - ago * 3600) + id[-10:]
        store.sql("UPDATE deliveries SET id = ?, status = ? WHERE id = ?", earlier, status, id)
    store.queue(tenant="globex")

    legend = "{} Failed or expired 1 Delivered or sent {} Still open 1 Skipped or cancelled"
    everything, own = (visit(store).sign_in(tenant).read("/") for tenant in (None, "acme"))
    assert legend.format(2, 1) in everything
    assert legend.format(1, 0) in own
    assert f"{time.gmtime(now - 3 * 3600).tm_hour:02}:00 UTC: 2 failed or expired" in everything


def test_a_notice_explains_each_channel_and_gives_the_next_attempts_time(embedded, visit):
    embedded.twilio.fail(faults.RateLimit("900"))
    [notice] = embedded.submit(type="personal", to=[PERSON])["notices"]
    [text] = [delivery["id"] for delivery in notice["deliveries"] if delivery["channel"] == "text"]
    with embedded.worker():
        wait_until(lambda: embedded.delivery(text).reason, what="the first attempt to fail")
    shown = visit(embedded).sign_in().read(f"/notices/{notice['id']}")
    for channel, routed in notice["channels"].items():
        assert f"{channel} {routed['resolution']} {routed['explanation'] or ''}" in shown
    due = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(embedded.delivery(text).due_at))
    assert re.search(f"queued .* sending Attempt 1 .* {due} next attempt in", shown)
    assert PERSON["phone"][-7:] not in shown


def test_a_notices_page_gives_a_texts_segments(embedded, visit):
    [notice] = embedded.submit("a" * 161, type="sms", to=[PERSON])["notices"]
    assert "2 segments" in visit(embedded).sign_in().read(f"/notices/{notice['id']}")
