"""A mail on the pages, and what its HTML can do in Chromium."""

import base64
import select
import socket

import pytest
from playwright.sync_api import expect

from handbell import actions
from handbell.http.server import serving
from handbell.standins import SmtpStandIn, Stage
from handbell.standins.faults import Say
from storage.reads import history

from .test_browser import sign_in

TO = [{"person": "u17", "email": "zoe@example.test"}]
FILE = {"filename": "<i>Счёт.pdf", "content_base64": base64.b64encode(bytes(3072)).decode()}
RESTLESS = """\
<!DOCTYPE html>
<meta http-equiv="refresh" content="0; url=OUTSIDE/refresh">
<link rel="stylesheet" href="OUTSIDE/sheet"><link rel="preconnect" href="OUTSIDE">
<link rel="prefetch" href="OUTSIDE/prefetch">
<style>@import "OUTSIDE/import"; body { background: url(OUTSIDE/background) }</style>
<h1 style="color: rgb(1, 2, 3)">Untouched</h1>
<script>document.querySelector("h1").textContent = "A script ran"</script>
<img src="OUTSIDE/pixel" onerror="document.querySelector('h1').textContent = 'A handler ran'">
<iframe src="OUTSIDE/frame"></iframe>
<iframe srcdoc="&lt;link rel=preconnect href=OUTSIDE>"></iframe>
<form action="OUTSIDE/form" method="post"><button>Send</button></form>
<a href="OUTSIDE/link">Follow</a>
"""


@pytest.fixture
def relay():
    with SmtpStandIn() as stand_in:
        yield stand_in


def offer_mail(site, relay, **settings):
    letter = {"channels": ["console", "email"], "title": "Your <invoice>", "body": "{{ text }}"}
    site.configure(channels={"email": relay.table()}, types={"letter": letter | settings})


def queue_mail(site, text="hello", **fields):
    [notice] = site.submit(text, type="letter", to=TO, tenant="acme", **fields)["notices"]
    return {one["channel"]: one["id"] for one in notice["deliveries"]}


def test_a_mail_is_shown_whole_and_as_it_was_sent_but_without_its_address(store, relay, visit):
    offer_mail(store, relay, from_name="Acme <Billing>", footer="1 Main St", url="/invoices/7")
    text = "word " * 3000 + "the end"
    id = queue_mail(store, text, attachments=[FILE])["email"]
    with store.worker():
        store.wait_for(id, "sent")
    visitor = visit(store).sign_in("acme")

    shown = visitor.read(f"/deliveries/{id}")
    for part in ("Your <invoice>", "Acme <Billing>", text, "1 Main St", "<i>Счёт.pdf 3.0 KiB"):
        assert part in shown
    assert "Links to /invoices/7" in shown
    html = visitor.get(f"/deliveries/{id}/html").text
    sent = relay.mails[0].parsed().get_body(["html"]).get_content()
    assert html.startswith(sent.replace("\r\n", "\n").rstrip())
    assert "zoe@" not in html + visitor.get(f"/deliveries/{id}").text


def test_the_html_is_only_for_those_who_may_see_the_delivery(embedded, relay, visit):
    offer_mail(embedded, relay)
    ids = queue_mail(embedded, "private words")
    path = f"/deliveries/{ids['email']}/html"
    assert visit(embedded).get(path).url.path == "/sign-in"
    assert visit(embedded).sign_in("globex").get(path).status_code == 404
    operator = visit(embedded).sign_in()
    assert "private words" in operator.get(path).text
    assert operator.get(f"/deliveries/{ids['console']}/html").status_code == 404


def test_only_operators_see_who_acted(embedded, relay, visit):
    offer_mail(embedded, relay)
    relay.fail(Stage.RCPT, Say("552 5.2.2 No room for zoe@example.test"))
    id = queue_mail(embedded)["email"]
    with embedded.worker():
        embedded.wait_for(id, "failed")
    operator = visit(embedded).sign_in()
    assert "Your <invoice>" in operator.read(f"/deliveries/{id}/retry")
    actions.retry(embedded.service, id, "op-one")
    actions.withdraw(history.entry(id).request.id, operator="op-two")

    shown = operator.read(f"/deliveries/{id}")
    assert "(by op-one)" in shown and "(by op-two)" in shown and "zoe@" not in shown
    assert "op-" not in visit(embedded).sign_in("acme").read(f"/deliveries/{id}")


def test_a_script_an_image_a_form_and_a_refresh_in_the_html_do_nothing(embedded, relay, chromium):
    with socket.create_server(("127.0.0.1", 0)) as outside:
        url = f"http://127.0.0.1:{outside.getsockname()[1]}"
        offer_mail(embedded, relay, html=RESTLESS.replace("OUTSIDE", url))
        id = queue_mail(embedded)["email"]
        path = f"/deliveries/{id}/html"

        def assert_inert(frame):
            expect(frame.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
            frame.get_by_role("button", name="Send").click()
            frame.get_by_text("Follow").click(force=True)
            frame.wait_for_load_state("networkidle")
            expect(frame.locator("h1")).to_have_text("Untouched")
            assert frame.url == embedded.http_url + path

        with serving(embedded.service), chromium.new_context(base_url=embedded.http_url) as context:
            tab = context.new_page()
            sign_in(tab, "acme")
            tab.goto(f"/deliveries/{id}")
            tab.get_by_text("As HTML").click()
            assert_inert(tab.locator("iframe").element_handle().content_frame())
            assert "<script>" in tab.goto(path).text()  # Outside its frame, too.
            assert_inert(tab.main_frame)
        assert not select.select([outside], [], [], 0)[0], "the browser connected"


def test_a_mail_fits_a_phone(embedded, relay, tab):
    long = "W" * 200
    offer_mail(
        embedded, relay, title=long.lower(), from_name=long, url=f"https://example.test/{long}"
    )
    id = queue_mail(embedded, long, attachments=[FILE | {"filename": long}])["email"]
    tab.set_viewport_size({"width": 320, "height": 640})
    sign_in(tab)
    tab.goto(f"/deliveries/{id}")
    tab.get_by_text("As HTML").click()
    expect(tab.frame_locator("iframe").get_by_role("heading")).to_have_text(long.lower())
    assert tab.evaluate("document.documentElement.scrollWidth") <= 320
