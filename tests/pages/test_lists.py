"""What a row says, the filters in force, and links that are passed on."""

import time

from playwright.sync_api import expect

from handbell import actions
from notices.channel import Channel
from notices.times import timestamp

from .test_browser import sign_in
from .visitor import PERSON, ambiguous, words


def test_a_row_says_which_message_it_is_but_never_a_sensitive_one(store, visit):
    secret = {"channels": ["text"], "title": "Code {{ text }}", "body": "{{ text }}"}
    store.configure(types={"code": secret | {"sensitive": True}})
    later = time.time() + 7200
    code = store.queue("s3cr3t", type="code", to=[PERSON])
    store.queue("Invoice 12", type="sms", to=[PERSON], key="inv-12", send_at=timestamp(later))
    store.queue("long " * 100, type="sms", to=[{"person": "u17"}])
    visitor = visit(store).sign_in()
    for seen in (visitor.read("/deliveries", q="u17"), visitor.read("/people", id="u17")):
        assert "s3cr3t" not in seen
        assert "long " * 20 not in seen
        for said in (
            "Sensitive, so not shown code",
            "Invoice 12 sms · key inv-12",
            time.strftime("%Y-%m-%d %H:%M", time.gmtime(later)),
            "The recipient has no address for this channel.",
        ):
            assert said in seen
    soon = time.strftime("%Y-%m-%dT%H:%M", time.gmtime(time.time() + 120))
    for term in ("", "u17"):
        assert visitor.listed(q=term, type=" code ", made_before=soon) == [code]
        assert visitor.listed(q=term, made_from=soon) == []
        assert visitor.listed(q=term, made_before="0001-01-01T00:00") == []
    assert visitor.get("/deliveries?made_from=yesterday").status_code == 400


def test_a_slack_row_shows_the_title_without_its_markup(embedded, visit):
    embedded.configure(types={"titled": {"channels": ["hq"], "title": "{{ text }}", "body": "b"}})
    embedded.queue("R&D: 2 * 3", type="titled")
    embedded.queue("*typed*")
    embedded.queue("*texted*", type="sms", to=[PERSON])
    seen = visit(embedded).sign_in().read("/deliveries")
    for said in ("due. R&D: 2 * 3 titled", "*typed* alert", "*texted* sms"):
        assert said in seen


def test_a_texts_row_keeps_its_title_apart_from_its_body(embedded, visit):
    embedded.queue("Your parcel\n\nis here", type="personal", to=[PERSON], channels=["text"])
    seen = visit(embedded).sign_in().read("/deliveries")
    assert "Hello · Your parcel · is here" in seen


def test_another_tenants_batch_does_not_change_what_a_filter_means(embedded, visit):
    own = embedded.queue(batch="news", tenant="acme")
    others = embedded.queue(batch="news ", tenant="globex")
    assert visit(embedded).sign_in("acme").listed(batch="news ") == [own]
    assert visit(embedded).sign_in("globex").listed(batch="news ") == [others]


def test_the_filters_in_force_are_kept_trimmed_and_named(embedded, tab):
    embedded.queue("to the room", to=[{"room": "ops"}], tenant="acme")
    embedded.queue("to the person", type="sms", to=[{"person": "ops"}], tenant="acme")
    sign_in(tab)
    tab.goto("/deliveries?q=ops")
    tab.get_by_role("link", name="room ops").click()
    tab.get_by_label("Tenant").fill("acme ")
    tab.get_by_label("Status").select_option("queued")
    tab.get_by_role("button", name="Apply").click()
    expect(tab.locator(".in-force")).to_contain_text("status queued; tenant acme.")
    expect(tab.locator("tbody")).to_contain_text("to the room")
    tab.go_back()
    expect(tab.locator(".in-force")).to_have_count(0)
    expect(tab.get_by_label("Status")).to_have_value("")
    expect(tab.get_by_label("Tenant")).to_have_value("")


def test_a_link_for_another_tenant_says_so(embedded, visit):
    for tenant in ("acme", "globex"):
        embedded.queue(type="sms", to=[PERSON], batch="news", tenant=tenant)
    acme, globex = visit(embedded).sign_in("acme"), visit(embedded).sign_in("globex")
    assert 'type="hidden" name="tenant" value="acme"' in acme.get("/").text
    assert "another tenant" not in acme.read("/deliveries", tenant="acme")
    assert "another tenant" in globex.read("/deliveries", tenant="acme")
    for path in ("/batch?name=news&tenant=acme", "/people?id=u17&tenant=acme"):
        assert (acme.get(path).status_code, globex.get(path).status_code) == (200, 404)
        assert "another tenant" in words(globex.get(path))


def test_a_tenant_with_nothing_yet_is_shown_no_command(embedded, visit):
    acme = visit(embedded).sign_in("acme")
    for path in ("/", "/deliveries", "/batches"):
        assert "handbell " not in acme.read(path)


def test_the_second_of_two_clicks_is_no_error(embedded, visit):
    id, operator = ambiguous(embedded), visit(embedded).sign_in()
    for _ in range(2):
        assert "is resolved" in words(operator.act(f"/deliveries/{id}/resolve", status="failed"))
    request = embedded.submit(batch="b")["id"]
    actions.pause("acme", Channel.HQ, "someone")
    actions.pause(None, Channel.HQ, "someone")
    for path in (
        f"/deliveries/{id}/retry",
        f"/requests/{request}/withdraw",
        "/batch/withdraw?name=b",
        "/resume?tenant=acme&channel=hq",
        "/pause?tenant=other",
    ):
        assert [operator.act(path).status_code for _ in range(2)] == [200, 200], path
