"""Signing in as people do: by the page's hint, from a shared link, in two tabs, behind a proxy."""

import re

import pytest
from playwright.sync_api import expect

from handbell.http.server import serving
from storage.access import keys
from storage.queue import pauses
from storage.reads import history

from .tls_proxy import tls_proxy
from .visitor import ambiguous

expect.set_options(timeout=30_000)


def enter(tab, key):
    tab.get_by_label("Key").fill(key)
    with tab.expect_navigation():
        tab.get_by_role("button", name="Sign in").click()


def test_the_pages_hint_makes_a_key_that_sees_what_was_sent(embedded, visit):
    id, visitor = embedded.queue(), visit(embedded)
    first, second = re.findall(r"<code>handbell (.*?)</code>", visitor.get("/").text)
    for command in (first, second.replace("NAME", "default")):
        visitor.post("/sign-in", data={"key": embedded.cli(*command.split()).stdout})
        assert visitor.listed() == [id]
        visitor.post("/sign-out")


@pytest.mark.parametrize("tells", [True, False])
def test_a_shared_link_is_followed_and_acted_on_behind_a_tls_proxy(embedded, chromium, tells):
    id = ambiguous(embedded)
    with tls_proxy(embedded, tells) as url:
        if not tells:
            embedded.configure(http={"public_url": url})
        with serving(embedded.service), chromium.new_context(ignore_https_errors=True) as context:
            tab, shared = context.new_page(), f"{url}/notices/{history.entry(id).notice.id}#{id}"
            tab.goto(shared)
            enter(tab, "mistyped")
            enter(tab, keys.create(None)[1])
            assert tab.url == shared
            assert [cookie["secure"] for cookie in context.cookies()] == [True]
            tab.get_by_role("link", name="Resolve").click()
            tab.get_by_label("Delivered").check()
            tab.get_by_role("button", name="Resolve").dblclick()
            expect(tab.get_by_role("status")).to_have_text("The delivery is resolved.")
            assert tab.url.startswith(url)
            tab.get_by_role("button", name="Sign out").click()
            expect(tab.get_by_label("Key")).to_be_visible()
    assert embedded.delivery(id).status == "delivered"


@pytest.mark.parametrize("is_same_key", [True, False])
def test_the_first_tab_still_works_after_signing_in_from_a_second(embedded, tab, is_same_key):
    other, key = tab.context.new_page(), keys.create(None)[1]
    tab.goto("/pause")
    other.goto("/")
    enter(tab, key)
    enter(other, key if is_same_key else keys.create("acme")[1])
    if is_same_key:
        tab.get_by_role("button", name="Pause").click()
        expect(tab.get_by_role("status")).to_contain_text("Sending is paused")
        assert len(pauses.current()) == 1
    tab.get_by_role("button", name="Sign out").click()
    expect(tab.get_by_label("Key")).to_be_visible()
    assert embedded.sql("SELECT * FROM sessions") == []
