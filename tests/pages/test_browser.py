"""The pages in headless Chromium. The `tab` fixture also watches for policy violations."""

from playwright.sync_api import expect

from handbell import actions
from handbell.standins import faults
from storage.access import keys
from storage.reads import history

from .visitor import PERSON, ambiguous, failed

expect.set_options(timeout=30_000)

SCRIPT = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>\"'>{{ 7 * 7 }}"


def sign_in(tab, tenant=None):
    tab.goto("/")
    tab.get_by_label("Key").fill(keys.create(tenant)[1])
    tab.get_by_role("button", name="Sign in").click()
    expect(tab.get_by_role("heading", name="Overview")).to_be_visible()


def search(tab, term):
    tab.get_by_role("searchbox").fill(term)
    with tab.expect_navigation():
        tab.get_by_role("button", name="Search").click()


def test_an_operator_finds_a_failure_by_person_retries_it_and_sees_it_delivered(embedded, tab):
    embedded.twilio.fail(faults.Refuse(21614))
    with embedded.worker():
        id = embedded.queue("Your export is ready", type="sms", to=[PERSON])
        embedded.wait_for(id, "failed")
        sign_in(tab)
        search(tab, "u17")
        tab.get_by_role("row").filter(has_text="failed").get_by_role("link").click()
        expect(tab.get_by_text("The number is not a mobile")).to_be_visible()
        tab.get_by_role("link", name="Retry").click()
        tab.get_by_role("button", name="Retry").click()
        expect(tab.get_by_role("status")).to_contain_text("The retry is queued")
        [(retry,)] = embedded.sql("SELECT id FROM deliveries WHERE retry_of = ?", id)
        embedded.wait_for(retry, "delivered")
    tab.reload()
    expect(tab.locator("article .badge")).to_have_text(["failed", "delivered"])
    assert [message.body for message in embedded.twilio.messages] == ["Your export is ready"]


def test_a_script_in_a_message_or_a_name_is_shown_and_does_not_run(embedded, tab):
    fields = {"tenant": SCRIPT, "key": SCRIPT, "topic": SCRIPT}
    result = embedded.submit(SCRIPT, type="personal", to=[{"person": SCRIPT}], **fields)
    alert = failed(embedded, "refused", data={"text": f"refused {SCRIPT}"})
    actions.pause(SCRIPT, None, SCRIPT)
    sign_in(tab)
    search(tab, SCRIPT)
    for path in (tab.url, "/", *_pages_of(result), f"/deliveries/{alert}/retry"):
        tab.goto(path)
        assert SCRIPT in tab.locator("main").inner_text(), path
        assert tab.locator("script, main img, [style], style").count() == 0
        assert tab.evaluate("window.ran") is None


def test_a_tenant_sees_no_other_tenant(embedded, tab):
    embedded.queue("for acme", type="sms", to=[PERSON], tenant="acme")
    other = embedded.queue("for globex", type="sms", to=[PERSON], tenant="globex")
    actions.pause("globex", None, "an-operator")
    sign_in(tab, "acme")
    assert "globex" not in tab.content()
    search(tab, "u17")
    tab.get_by_role("link", name="u17", exact=True).click()  # Fails if there are two.
    expect(tab.locator("blockquote")).to_have_text("for acme")
    assert tab.goto(f"/deliveries/{other}").status == 404
    assert "globex" not in tab.content()


def test_a_doubt_is_resolved_by_keyboard_alone(embedded, tab):
    id = ambiguous(embedded)

    def tab_to(selector):
        for _ in range(30):
            tab.keyboard.press("Tab")
            if tab.locator(f"{selector}:focus").count():
                outline = tab.evaluate("getComputedStyle(document.activeElement).outlineStyle")
                assert outline == "solid"
                return
        raise AssertionError(f"the Tab key never reached {selector}")

    def enter():
        with tab.expect_navigation():
            tab.keyboard.press("Enter")

    tab.goto("/")
    expect(tab.get_by_label("Key")).to_be_focused()
    tab.keyboard.type(keys.create(None)[1])
    enter()
    tab.keyboard.press("Tab")
    expect(tab.get_by_role("link", name="Skip to content")).to_be_focused()
    for link in ("a[href$='status=ambiguous']", "td a", "a[href$='/resolve']"):
        tab_to(link)
        enter()
    tab_to("input[value=delivered]")
    tab.keyboard.press("Space")
    tab_to("main button")
    enter()
    assert embedded.delivery(id).status == "delivered"


def test_no_page_scrolls_sideways_on_a_phone_even_with_the_longest_names(embedded, tab):
    long = "W" * 200
    refused, doubted = failed(embedded, long, tenant=long), ambiguous(embedded, tenant=long)
    fields = {"tenant": long, "key": long, "topic": long}
    result = embedded.submit(long, type="personal", to=[PERSON | {"person": long}], **fields)
    actions.pause(long, None, long)
    tab.set_viewport_size({"width": 320, "height": 640})

    def assert_fits(path):
        assert tab.goto(path).status in (200, 404)
        for summary in tab.locator("summary").all():
            summary.click()
        assert tab.evaluate("document.documentElement.scrollWidth") <= 320, path

    assert_fits("/")
    sign_in(tab)
    for path in (
        *("/", "/deliveries", f"/deliveries?q={long}", f"/deliveries?q={long[1:]}", "/missing"),
        *_pages_of(result),
        *(f"/deliveries/{refused}/retry", f"/deliveries/{doubted}/resolve"),
        *(f"/pause?tenant={long}", f"/resume?tenant={long}"),
    ):
        assert_fits(path)
    tab.get_by_role("button", name="Sign out").click()
    sign_in(tab, long)
    assert_fits(f"/notices/{history.entry(doubted).notice.id}")


def _pages_of(result):
    request = f"/requests/{result['id']}"
    return f"/notices/{result['notices'][0]['id']}", request, f"{request}/withdraw"
