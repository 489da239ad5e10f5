"""The element in Chromium, on a page from another origin and under a strict policy."""

import json
import re
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
import tomli_w
from playwright.sync_api import expect

from ..api.support import Api, served
from ..support.waiting import free_port, wait_until

expect.set_options(timeout=30_000)

MARKUP = "<img src=x onerror='window.ran = 1'><b>bold</b>"
LINKED = {"channels": ["console"], "title": "{{ text }}", "body": "More", "url": "{{ url }}"}


class Application:
    """Its page shows the bell, and it gives out Ana's tokens."""

    def __init__(self, site, context):
        self.site, self.context = site, context
        self.api = Api(site)
        self.port, self.ttl_seconds, self.tokens = free_port(), 900, []
        self.attributes = 'token-url="/bell-token"'
        self.url = f"http://127.0.0.1:{self.port}"
        self.complaints = []
        site.configure(http={"allowed_origins": [self.url]}, types={"linked": LINKED})

    def handler(self):
        app = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                script = f'<script src="{app.site.http_url}/inbox.js"></script>'
                page = f"<!doctype html>{script}<handbell-inbox {app.attributes}></handbell-inbox>"
                self.answer("text/html", page)

            def do_POST(self):
                wanted = {"ttl_seconds": app.ttl_seconds}
                made = app.api.acme.post("/v1/people/ana/tokens", json=wanted).json()
                app.tokens.append(made["token"])
                self.answer("application/json", json.dumps(made))

            def answer(self, media_type, content):
                policy = (
                    f"default-src 'none'; script-src {app.site.http_url}; img-src 'self'; "
                    "connect-src http://127.0.0.1:*; require-trusted-types-for 'script'"
                )
                self.send_response(200)
                self.send_header("Content-Type", f"{media_type}; charset=utf-8")
                self.send_header("Content-Security-Policy", policy)
                self.end_headers()
                self.wfile.write(content.encode())

        return Handler

    def open(self):
        tab = self.context.new_page()
        tab.on("pageerror", lambda error: self.complaints.append(error.message))
        tab.on("console", lambda one: "Policy" in one.text and self.complaints.append(one.text))
        tab.on("request", lambda one: "hbp_" in one.url and self.complaints.append(one.url))
        tab.goto(self.url)
        return tab


@pytest.fixture
def application(chromium):
    with ExitStack() as stack:

        def start(site):
            app = Application(site, stack.enter_context(chromium.new_context()))
            server = stack.enter_context(
                ThreadingHTTPServer(("127.0.0.1", app.port), app.handler())
            )
            Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            stack.callback(server.shutdown)
            stack.callback(lambda: app.complaints and pytest.fail(str(app.complaints)))
            return app

        yield start


def bell(tab):
    return tab.locator("[part=bell]")


def counts(unread, *tabs):
    for tab in tabs:
        expect(bell(tab)).to_have_accessible_name(f"Notifications, {unread} unread")


def test_two_tabs_on_two_processes_agree_through_an_expiry_and_a_restart(store, application):
    app = application(store)
    other_address = f"127.0.0.1:{free_port()}"
    config = store.config | {"http": store.config["http"] | {"listen": other_address}}
    (store.folder / "other.toml").write_text(tomli_w.dumps(config))

    def serve_other():
        return store.spawn("handbell", "serve", ready="serving HTTP", HANDBELL_CONFIG="other.toml")

    store.spawn("handbell", "serve", ready="serving HTTP")  # Every notice goes through this one.
    other, acme = serve_other(), app.api.acme
    bobs = acme.tell("for bob", "bob")
    here = app.open()
    counts(0, here)
    app.attributes += f' base-url="http://{other_address}"'
    app.ttl_seconds = 2
    there = app.open()
    counts(0, there)
    app.ttl_seconds, short_lived = 900, len(app.tokens)

    bell(there).click()
    expect(there.get_by_text("You have no notifications.")).to_be_visible()
    acme.tell("first")
    expect(there.get_by_role("listitem")).to_contain_text(["first"])
    counts(1, here, there)
    there.get_by_role("button", name="Mark as read").click()
    counts(0, here, there)

    wait_until(lambda: len(app.tokens) > short_lived, what="the token to be renewed")
    acme.tell("second")
    counts(1, here, there)

    store.kill(other)
    expect(there.get_by_text("Reconnecting…")).to_be_visible()
    acme.tell("third")
    serve_other()
    expect(there.get_by_role("listitem")).to_contain_text(["third", "second", "first"])
    counts(2, here, there)

    call = """([url, method, token]) => fetch(url, {method, headers: {Authorization: token}})
        .then((answer) => answer.status, () => "blocked")"""
    for method, path, outcome in [
        ("GET", "/v1/me/inbox", 200),
        ("POST", f"/v1/me/inbox/{bobs['id']}/read", 404),
        ("GET", "/v1/people/bob/inbox", "blocked"),
        ("GET", "/v1/deliveries", "blocked"),
    ]:
        arguments = [store.http_url + path, method, f"Bearer {app.tokens[-1]}"]
        assert here.evaluate(call, arguments) == outcome


def test_the_keyboard_does_everything_and_keeps_its_place(embedded, application):
    app = application(embedded)
    with served(embedded) as api:
        embedded.submit_many(
            [{"tenant": "acme", "type": "personal", "to": [{"person": "ana"}]}] * 22
        )
        tab = app.open()
        rows = tab.get_by_role("listitem")

        def press(*keys):
            for key in keys:
                tab.keyboard.press(key)

        counts(22, tab)
        press("Tab", "Enter")
        expect(rows).to_have_count(20)
        press("Tab", "Tab", "Tab", "Enter")
        expect(rows.first.get_by_role("button", name="Mark as unread")).to_be_focused()
        counts(21, tab)
        press("Space")
        counts(22, tab)
        press("Tab", "Enter")  # Archives it.
        counts(21, tab)
        expect(rows.first).to_be_focused()
        tab.get_by_role("button", name="Show more").press("Enter")
        expect(rows).to_have_count(21)
        expect(rows.nth(19)).to_be_focused()
        tab.get_by_role("button", name="Mark all as read").press("Enter")
        counts(0, tab)
        press("Escape")
        expect(tab.get_by_role("dialog")).to_be_hidden()
        expect(bell(tab)).to_be_focused()
        assert api.acme.read("/v1/people/ana/inbox")["unread"] == 0


def test_text_stays_text_links_are_safe_and_a_phone_has_room(embedded, application):
    app = application(embedded)
    app.attributes = 'word-title="Hinweise" word-count="{count} ungelesen"'
    with served(embedded) as api:
        for text, url in ((MARKUP, "/bad"), ("w" * 300, "/invoices/7")):
            api.acme.submit(type="linked", to=[{"person": "ana"}], data={"text": text, "url": url})
        embedded.sql("UPDATE words SET url = 'javascript:window.ran = 1' WHERE url = '/bad'")
        tab = app.open()
        tab.set_viewport_size({"width": 320, "height": 560})
        tab.locator("handbell-inbox").evaluate(
            """(inbox) => {
                inbox.getToken = async () => (await fetch("/t", {method: "POST"})).json();
            }"""
        )
        tab.get_by_role("button", name="Hinweise, 2 ungelesen").click()
        expect(tab.get_by_role("listitem").last).to_contain_text(MARKUP)
        assert tab.locator("img, b").count() == 0
        panel = tab.get_by_role("dialog", name="Hinweise")
        box = panel.bounding_box()
        assert box["x"] >= 0 and box["x"] + box["width"] <= 320 and box["y"] + box["height"] <= 560
        assert panel.evaluate("(panel) => panel.scrollWidth <= panel.clientWidth")
        tab.get_by_role("link").click()  # There is only one.
        expect(tab).to_have_url(re.compile("/invoices/7$"))
        wait_until(lambda: api.acme.read("/v1/people/ana/inbox")["unread"] == 1)


def test_a_page_that_gives_no_token_is_told_why_and_can_give_one_later(embedded, application):
    app = application(embedded)
    app.attributes = ""
    with served(embedded) as api:
        api.acme.tell("hello")
        tab = app.open()
        inbox = tab.locator("handbell-inbox")
        with tab.expect_console_message(lambda one: "set the token-url attribute" in one.text):
            bell(tab).click()
        assert app.tokens == []
        for given, said in (("({})", "getToken must give"), ("'hbp_x'", "401: the token is")):
            with tab.expect_console_message(lambda one, said=said: said in one.text):
                inbox.evaluate(f"(inbox) => {{ inbox.getToken = async () => {given}; }}")
        inbox.evaluate("(inbox) => { inbox.getToken = null; }")
        inbox.evaluate("(inbox) => inbox.setAttribute('token-url', '/bell-token')")
        expect(tab.get_by_role("listitem")).to_contain_text(["hello"])


@pytest.mark.parametrize("is_signed_out", [True, False])
def test_nothing_of_an_erased_inbox_stays_on_the_page(embedded, application, is_signed_out):
    app = application(embedded)
    with served(embedded) as api:
        api.acme.tell("private")
        tab = app.open()
        rows = tab.locator("[part=item]")
        bell(tab).click()
        expect(rows).to_contain_text(["private"])
        if is_signed_out:
            tab.route("**/bell-token", lambda route: route.fulfill(status=401))
        else:
            tab.keyboard.press("Escape")  # A closed list is not read again.
        assert api.acme.delete("/v1/people/ana").is_success
        expect(rows).to_have_count(0)
        expect(tab.locator("[part=count]")).to_be_hidden()
