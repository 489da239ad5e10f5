"""The README and the guides, followed as they are written, with the installed wheel."""

import json
import re
import smtplib
import socket
from datetime import UTC, datetime, time, timedelta
from email.message import EmailMessage
from zoneinfo import ZoneInfo

import httpx
import pytest
from playwright.sync_api import expect

from handbell.standins import Login, SlackStandIn, SmtpStandIn

from ..intake.test_installed import prefix  # noqa: F401
from ..pages.conftest import chromium  # noqa: F401
from ..support.waiting import wait_until
from .reader import ROOT, Reader


@pytest.fixture
def reader(tmp_path, prefix):  # noqa: F811
    with Reader(tmp_path, prefix) as reader:
        yield reader


def follow(reader, guide):
    reader.open(f"docs/guides/{guide}.md")
    reader.open_mailbox()
    reader.starts_handbell()


def has_finished(reader):
    return not reader.commands and not reader.outputs


def api(reader, path):
    """Reads with the key that the page made."""
    url = reader.on_our_ports(f"http://127.0.0.1:8025/v1/{path}")
    return json.loads(reader.third.run(f'curl -sS "{url}" -H "Authorization: Bearer $KEY"'))


def test_every_guide_is_listed_and_followed():
    guides = {page.stem for page in (ROOT / "docs/guides").glob("*.md")} - {"README"}
    for index in ("README.md", "docs/guides/README.md"):
        assert all(f"{guide}.md)" in (ROOT / index).read_text() for guide in guides)
    this_file = (ROOT / "tests/manual/test_as_written.py").read_text()
    assert set(re.findall(r'follow\(reader, "([\w-]+)"\)', this_file)) == guides


def test_the_first_run_ends_with_a_mail_and_an_inbox_item(reader):
    reader.open("README.md")
    assert re.findall(r"^make (\w+)", reader.commands.pop(0), re.MULTILINE) == ["demo", "test"]
    assert reader.commands.pop(0) == "make install && . .venv/bin/activate\nhandbell mailbox\n"
    reader.open_mailbox()
    reader.starts_handbell()
    inbox = json.loads(reader.types().splitlines()[-1])
    assert inbox["unread"] == 1
    assert [item["title"] for item in inbox["items"]] == ["export failed"]
    reader.sees_in_the_mailbox()
    reader.first.press_ctrl_c()
    assert has_finished(reader)


def test_init_names_the_address_that_the_mailbox_takes_by_default(reader):
    config = reader.third.run("handbell init --mailbox && cat handbell.toml")
    [port] = re.findall(r'^\[channels.email]\nhost = "127.0.0.1"\nport = (\d+)$', config, re.M)
    assert re.search(rf"default:\s+{port}\b", reader.third.run("handbell mailbox --help"))


def test_the_mailbox_shows_text_as_text_and_says_when_its_port_is_taken(reader):
    reader.open_mailbox()
    port = reader.ports["8026"]
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "a@example.com", "b@example.com", "Café"
    mail.set_content("Zoë\x1b[2J")
    mail.add_attachment(b"%PDF", "application", "pdf", filename="invoice.pdf")
    with smtplib.SMTP("127.0.0.1", port, local_hostname="localhost") as client:
        client.send_message(mail)
    assert reader.first.screen().endswith("Subject: Café\nAttached: invoice.pdf\n\nZoë\\x1b[2J\n")
    refusal = reader.third.run(f"handbell mailbox --port {port}", failures=1)
    assert refusal.startswith(f"handbell: cannot listen on 127.0.0.1:{port}: Address already")


def test_getting_started_reaches_a_relay_and_slack(reader):
    with SmtpStandIn(login=Login("notify", "your-password")) as relay, SlackStandIn() as slack:
        on_loopback = {"host": relay.host, "port": relay.port, "security": "none"}
        reader.providers = {"email": on_loopback, "hq": {"base_url": slack.url}}
        reader.open("docs/getting-started.md")
        for _ in range(3):
            reader.types(reader.second)
        reader.point_config_at_stand_ins()
        reader.starts_handbell()
        assert not slack.posts and not relay.mails
        output = reader.types()
        assert re.search(r"hq +delivered", output) and re.search(r"email +sent", output)
        assert [post.text for post in slack.posts] == ["*backup failed*\ntimed out"]
        assert [mail.parsed()["Subject"] for mail in relay.mails] == ["sync failed"]
    assert has_finished(reader)


def test_a_login_code_goes_once_and_is_not_kept(reader):
    follow(reader, "login-code")
    call = reader.commands[0][reader.commands[0].index("curl") :]
    first = json.loads(reader.types())
    reader.sees_in_the_mailbox()
    assert json.loads(reader.third.run(call))["id"] == first["id"]
    wait_until(lambda: api(reader, "deliveries?status=sent")["items"])
    listed = reader.types()
    [id] = re.findall(r"dlv_\w+", listed)
    story = reader.third.run(f"handbell show {id}")
    assert "sent" in listed and "sent" in story
    assert "Your code" not in story + json.dumps(api(reader, f"deliveries/{id}"))
    assert reader.mailed() == ["ana@example.com"]
    assert has_finished(reader)


def test_a_newsletter_reaches_each_member_once_and_not_after_an_unsubscribe(reader):
    follow(reader, "newsletter")
    reader.types()
    reader.sees(reader.types())
    assert reader.mailed() == []
    reader.types()
    reader.sees_in_the_mailbox()
    wait_until(lambda: reader.second.screen().count('"status": "sent"') == 2)
    reader.sees(reader.types())
    next_month = reader.commands[0].splitlines()[-1].replace("march-news", "april-news")
    reader.types()
    wait_until(lambda: len(reader.mailed()) >= 3)
    assert "It is withdrawn" in reader.types()
    assert sorted(name.split()[0] for name in reader.mailed()) == ["Ana", "Ben", "Cy"]

    links = re.findall(r"http://127.0.0.1:\d+/hooks/\S+", reader.first.screen())
    assert len(set(links)) == 3
    httpx.post(links[0], data={"List-Unsubscribe": "One-Click"}, trust_env=False).raise_for_status()
    assert "1 skipped (unsubscribed)" in reader.third.run(next_month.removesuffix(" --yes"))
    assert has_finished(reader)


def test_the_bell_rings_without_a_reload(reader, chromium):  # noqa: F811
    follow(reader, "bell")
    reader.types()

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", reader.ports["8000"])) == 0

    def counts(unread):
        expect(bell).to_have_accessible_name(f"Notifications, {unread} unread", timeout=30_000)

    wait_until(is_listening)
    with chromium.new_context() as context:
        tab = context.new_page()
        tab.goto(reader.on_our_ports("http://127.0.0.1:8000"))
        bell = tab.locator("[part=bell]")
        counts(0)
        reader.types()
        counts(1)
        bell.click()
        expect(tab.get_by_role("listitem")).to_contain_text("It has 1204 rows.", timeout=30_000)
        tab.get_by_role("link", name="Your export is ready").click()
        tab.wait_for_url("**/exports")
        counts(0)
    reader.types()
    wait_until(lambda: not is_listening())
    assert has_finished(reader)


def test_comments_make_one_mail_and_then_wait_for_the_morning(reader):
    follow(reader, "daily-digest")
    reader.types()
    assert reader.third.run("handbell list --channel console").count("delivered") == 3
    reader.sees_in_the_mailbox()
    reader.second.press_ctrl_c()
    reader.starts_handbell()
    began = datetime.now(UTC)
    [id] = re.findall(r"email +queued.*?(dlv_\w+)", reader.types(), re.DOTALL)
    delivery = json.loads(reader.third.run(f"handbell show {id} --json"))
    due = datetime.fromisoformat(delivery["due_at"])
    assert due.astimezone(ZoneInfo("Europe/Paris")).time() == time(8)
    assert began < due < began + timedelta(hours=25)
    assert reader.mailed() == ["ana@example.com"]
    assert has_finished(reader)


def test_a_failure_is_heard_once_and_put_right(reader):
    follow(reader, "failures")
    assert re.search(r"email +failed", reader.types(failures=1))
    reader.sees(reader.types())
    assert reader.third.run("python react.py") == ""
    assert "failed" in reader.third.run("rm cursor; python react.py")
    [warning] = api(reader, "people/ana/inbox")["items"]
    assert "check your address" in warning["body"]
    reader.types()
    reader.sees_in_the_mailbox()
    assert has_finished(reader)


def test_a_person_is_erased_with_what_was_scheduled_for_them(reader):
    follow(reader, "erasing")
    assert re.search(r"email +queued", reader.types())
    reader.sees(reader.types())
    assert "ana@example.com" in reader.third.run("handbell person show ana")
    reader.types()
    reader.sees(reader.types())
    assert api(reader, "deliveries")["items"] == api(reader, "people/ana/inbox")["items"] == []
    assert api(reader, "people/ana")["status"] == 404
    assert has_finished(reader)
