import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from handbell.http.server import serving

from ..support.runners import not_installed
from .visitor import Visitor

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture
def visit():
    """Gives a signed-out visitor to a site, whose server starts with the first."""
    with ExitStack() as stack:
        served = set()

        def visitor(site):
            if site not in served:
                served.add(site)
                stack.enter_context(serving(site.service))
            return stack.enter_context(Visitor(site.http_url))

        yield visitor


# Playwright keeps an event loop running in this thread, so it must not outlive the module.
@pytest.fixture(scope="module")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        raise not_installed("Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def tab(chromium, embedded):
    """A tab on the embedded site. A script error, a broken policy or another host fails it."""
    complaints = []

    def on_console(message):
        if "Content Security Policy" in message.text:
            complaints.append(message.text)

    def on_request(request):
        if not request.url.startswith(f"{embedded.http_url}/"):
            complaints.append(request.url)

    embedded.configure(http={"public_url": embedded.http_url})
    with serving(embedded.service), chromium.new_context(base_url=embedded.http_url) as context:
        page = context.new_page()
        page.on("console", on_console)
        page.on("request", on_request)
        page.on("pageerror", lambda error: complaints.append(error.message))
        yield page
    assert complaints == []
