"""Batches, digests, priorities and daily limits on the pages."""

import html
import re
from urllib.parse import parse_qsl, urlsplit

from handbell.standins import faults
from notices.outcome import Report
from notices.status import Status
from reconcile import reports
from storage.access import keys
from storage.batching import batches

from ..support.waiting import wait_until
from ..timing.support import delivery_ids, people
from ..timing.test_daily_limit import PUT_OFF, limited
from ..timing.test_digests import comment, with_digest
from .visitor import words

NAME = "../<b>ren & 27"


def half_sent(site):
    site.twilio.fail(faults.Refuse(21211), containing="refused")
    site.twilio.fail(faults.Refuse(21211), containing="refused")
    site.twilio.receipts = ()
    fields = {"type": "sms", "batch": NAME, "tenant": "acme"}
    refused = delivery_ids(site.submit("refused", to=people(2), **fields))
    site.submit(to=[*people(3, first=2), {"person": "no phone"}], **fields)
    with site.worker():
        site.wait_until_settled()
    reports.record(
        refused[0], Report("r", "sent", Status.DELIVERED), site.service.settings.delivery
    )
    site.submit(to=people(4, first=10), **fields)
    site.submit(to=people(7), **fields | {"tenant": "other"})
    site.submit(to=people(7), **fields | {"batch": "another"})


def test_each_count_of_a_batch_leads_to_exactly_its_deliveries(store, visit):
    half_sent(store)
    for visitor in (visit(store).sign_in(), visit(store).sign_in("acme")):
        answer = visitor.get("/batch", params={"name": NAME, "tenant": "acme"})
        assert "<b>ren" not in answer.text
        for said in (
            "6 of 10 deliveries finished",
            "2 on text 21211 Twilio says that the number is not valid.",
            "reported that 1 of these went",
            "1 on text no_address The recipient has no address",
        ):
            assert said in words(answer)
        links = re.findall(r'href="(/deliveries\?[^"]+)">(\d+) ', answer.text)
        assert len(links) == 7
        for address, count in links:
            query = dict(parse_qsl(urlsplit(html.unescape(address)).query))
            assert len(visitor.listed(**query)) == int(count), query


def test_a_tenant_finds_and_withdraws_only_its_own_batches(embedded, visit):
    embedded.submit(type="sms", to=people(3), batch="theirs", tenant="other")
    result = embedded.submit(type="sms", to=people(3), batch="ours", tenant="acme")
    visitor = visit(embedded).sign_in("acme")
    for path in (
        "/",
        "/batches",
        f"/requests/{result['id']}",
        f"/notices/{result['notices'][0]['id']}",
    ):
        assert re.findall(r'href="/batch\?name=(\w+)', visitor.get(path).text) == ["ours"]
    assert visitor.get("/batch?name=theirs&tenant=other").status_code == 404
    assert visitor.act("/batch/withdraw?name=theirs&tenant=other").status_code == 404
    assert visitor.post("/batch/withdraw?name=ours").status_code == 403
    assert "cancels 3 queued deliveries" in visitor.read("/batch/withdraw", name="ours")
    assert batches.get("acme", "ours").withdrawn_at is None

    assert "The batch is withdrawn" in words(visitor.confirm("/batch/withdraw?name=ours"))
    embedded.sweep()
    assert "3 cancelled" in visitor.read("/batch", name="ours")
    assert batches.get("other", "theirs").withdrawn_at is None


def test_the_list_of_batches_goes_on_over_pages(store, visit):
    store.submit_many([{"type": "sms", "to": people(1), "batch": f"b{n}"} for n in range(52)])
    visitor = visit(store).sign_in()
    first = visitor.get("/batches").text
    second = visitor.get(re.search(r'rel="next" href="([^"]+)"', first)[1]).text
    names = re.findall(r'href="/batch\?name=(\w+)', first + second)
    assert sorted(names) == sorted(f"b{n}" for n in range(52))


def test_a_digest_and_what_it_carries_lead_to_each_other(store, visit):
    with_digest(store)
    ids = [delivery_ids(comment(store, text))[0] for text in "ab"]
    visitor = visit(store).sign_in("default")
    assert "window closes in" in visitor.read(f"/deliveries/{ids[0]}")
    store.clock.advance(600)
    store.close_windows()
    digest = store.delivery(ids[0]).digest
    assert f'href="/notices/{digest}"' in visitor.get(f"/deliveries/{ids[0]}").text
    assert f'href="/deliveries?digest={digest}">2 del' in visitor.get(f"/notices/{digest}").text
    assert visitor.listed(digest=digest) == ids[::-1]
    for tenant, expected in (("default", ids[::-1]), ("other", [])):
        headers = {"Authorization": f"Bearer {keys.create(tenant)[1]}"}
        listed = visitor.get("/v1/deliveries", params={"digest": digest}, headers=headers).json()
        assert [one["id"] for one in listed["items"]] == expected


def test_the_overview_names_a_tenant_at_its_limit_and_does_not_call_bulk_late(embedded, visit):
    limited(embedded, 10)
    embedded.submit(type="news", to=people(10))
    with embedded.worker():
        wait_until(lambda: embedded.sql(PUT_OFF) == [(1,)])
    embedded.submit(type="news", to=people(1))
    embedded.clock.advance(1000)
    seen = visit(embedded).sign_in().read("/")
    assert "The tenant default has met its daily limit" in seen
    assert "has been due" not in seen
    assert "daily limit" not in visit(embedded).sign_in("other").read("/")


def test_the_pages_of_a_batch_fit_a_phone(embedded, tab):
    half_sent(embedded)
    tab.set_viewport_size({"width": 360, "height": 740})
    tab.goto("/sign-in")
    tab.fill("input[name=key]", keys.create("acme")[1])
    tab.keyboard.press("Enter")
    for role, name in (("link", NAME), ("link", "Withdraw…"), ("button", "Withdraw")):
        tab.get_by_role(role, name=name, exact=True).click()
        tab.wait_for_load_state()
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    assert "The batch is withdrawn" in tab.get_by_role("status").inner_text()
