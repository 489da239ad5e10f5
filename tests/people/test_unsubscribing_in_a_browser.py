"""From a mail that the relay received to the preferences page, in headless Chromium."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from notices.people import Person
from storage import people

from ..pages.conftest import chromium  # noqa: F401
from .unsubscribing import ZOE, browsing, mailing, received, submit


@pytest.fixture
def site(embedded):
    """Behind a proxy that forwards only /notify/hooks/."""

    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            if not self.path.startswith("/notify/hooks/"):
                return self.send_error(404)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            url = embedded.http_url + self.path.removeprefix("/notify")
            answer = client.request(self.command, url, content=body)
            self.send_response_only(answer.status_code)
            for name, value in answer.headers.items():
                self.send_header(name, value)
            self.end_headers()
            return self.wfile.write(answer.content)

        do_GET = do_POST = forward

    with mailing(embedded), ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        embedded.configure(http={"public_url": f"http://127.0.0.1:{proxy.server_port}/notify"})
        Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        with browsing(embedded) as client:
            yield embedded
        proxy.shutdown()


def test_a_person_unsubscribes_undoes_it_and_chooses_on_a_phone(site, chromium):  # noqa: F811
    html = received(site).parsed().get_body(["html"]).get_content()
    phone = {"viewport": {"width": 320, "height": 640}, "java_script_enabled": False}
    with chromium.new_context(**phone) as context:
        tab, complaints = context.new_page(), []
        tab.on("console", lambda message: complaints.append(message.text))

        def press(button, heading):
            with tab.expect_navigation():
                tab.get_by_role("button", name=button).click()
            expect(tab.locator("h1")).to_have_text(heading)

        tab.set_content(html)
        tab.get_by_role("link", name="Unsubscribe").click()
        expect(tab.locator("h1")).to_have_text("Unsubscribe from these emails?")
        url = tab.url
        assert tab.evaluate("document.documentElement.scrollWidth") == 320
        assert submit(site) == "selected"

        press("Unsubscribe", "You’re unsubscribed")
        assert submit(site) == "unsubscribed"
        with people.editing("acme", [ZOE["person"]]) as edited:
            edited.people[ZOE["person"]] = Person(ZOE["person"], email=ZOE["email"])
        assert submit(site) == "unsubscribed"
        assert submit(site, to={"person": "m2", "email": "m2@example.com"}) == "selected"

        press("Undo", "You’re subscribed again")
        assert submit(site) == "selected"

        tab.get_by_role("group", name="Weekly digest").get_by_label("Text").uncheck()
        press("Save choices", "You’re subscribed")
        expect(tab.get_by_role("status")).to_have_text("Your choices are saved.")
        assert submit(site, "weekly_digest", channel="text") == "muted"
        assert complaints == []

        assert tab.goto(url[:-1] + "B").status == 404
        expect(tab.locator("h1")).to_have_text("This link doesn’t work")
