import re

import httpx
import psutil
from playwright.sync_api import expect

from .pages.conftest import chromium  # noqa: F401
from .support.waiting import wait_until


def test_the_demo_tells_its_story_and_leaves_the_users_installation_alone(embedded):
    unreachable = "postgresql://nobody@127.0.0.1:1/none"
    story = embedded.cli("demo", HANDBELL_DATABASE_URL=unreachable).stdout
    for line in (
        "queued → sending → delivered",
        "queued (request_timeout) → sending → delivered",
        "failed (not_in_channel)",
        "queued → cancelled",
        "email    queued → sending → sent → delivered",
        "failed (5.1.1)",
        "The relay has one mail: 3 new comments",
        "The mailbox does not exist",
        "The recipient has no e-mail address",
        "text     queued → sending → sent → delivered",
        "ambiguous (lease_expired) → delivered",
        "4 Slack posts, 3 mails and 1 text, with 0 repeated",
    ):
        assert line in story
    assert not embedded.slack.calls


def test_the_demo_can_stay_and_prints_an_address_and_a_key_that_work(embedded, chromium):  # noqa: F811
    demo = embedded.spawn("handbell", "demo", "--stay", ready=None)
    shown = wait_until(lambda: re.search(r"Open (\S+) .*\n(\S+)\n", demo.log.read_text()), 90)
    with httpx.Client(base_url=shown[1], trust_env=False) as client:
        failed = client.get(
            "/v1/deliveries?status=failed", headers={"Authorization": f"Bearer {shown[2]}"}
        )
    assert [item["reason"] for item in failed.json()["items"]] == ["5.1.1", "not_in_channel"]
    tenants = wait_until(lambda: re.search(r"tenant acme's is (\S+)\n", demo.log.read_text()))
    with httpx.Client(base_url=shown[1], trust_env=False) as client:
        as_tenant = {"Authorization": f"Bearer {tenants[1]}"}
        assert client.get("/v1/deliveries", headers=as_tenant).json()["items"]
        assert client.get("/v1/deliveries?tenant=other", headers=as_tenant).status_code == 403

    tab = chromium.new_page()
    tab.goto(re.search(r"live bell is at (\S+)", demo.log.read_text())[1])
    expect(tab.locator("[part=count]")).to_have_text("2", timeout=30_000)
    tab.get_by_role("button", name="Send me a notice").click()
    expect(tab.locator("[part=count]")).to_have_text("3", timeout=30_000)

    [worker] = psutil.Process(demo.pid).children()
    demo.terminate()
    assert demo.wait(30) == 0
    assert not worker.is_running()
