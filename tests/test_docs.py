"""The README's examples, run as written, and the manual's links."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from handbell.standins import Login, SmtpStandIn

from .support.site import BIN
from .support.waiting import wait_until

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PAGES += [ROOT / "clients/python/README.md", ROOT / "examples/task-board/README.md"]


@pytest.fixture
def relay():
    with SmtpStandIn(login=Login("notify", "your-password")) as standing_in:
        yield standing_in


def test_the_readmes_examples_reach_the_inbox_and_then_slack_and_a_mailbox(embedded, relay):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    making, start, first_sends, restart, last_send = blocks
    assert re.findall(r"^make (\w+)", making, re.MULTILINE) == ["demo", "test"]
    (embedded.folder / "handbell.toml").unlink()
    environment = {"PATH": f"{BIN}:{os.environ['PATH']}", "no_proxy": "127.0.0.1"}

    def script(block):
        """Already installed, on free ports, and with stand-ins for Slack and the relay."""
        block = re.sub(r"^.*\.venv/bin/activate\n", "", block, flags=re.MULTILINE)
        ports = f"[http]\nlisten = '{embedded.http_url[7:]}'\n[metrics]\nlisten = '127.0.0.1:0'"
        block = block.replace(
            "handbell init\n", f'handbell init\necho "{ports}" >> handbell.toml\n'
        )
        block = block.replace("http://127.0.0.1:8025", embedded.http_url)
        block = block.replace("[channels.hq]", f'[channels.hq]\nbase_url = "{embedded.slack.url}"')
        on_loopback = f'"{relay.host}"\nport = {relay.port}\nsecurity = "none"'
        block = block.replace('"smtp.example.com"', on_loopback)
        return ["/bin/bash", "-ec", block.replace("handbell run", "exec handbell run")]

    def run(block):
        options = {"cwd": embedded.folder, "env": embedded.environment | environment, "text": True}
        return subprocess.check_output(script(block), **options)

    first = embedded.spawn(*script(start), ready="serving HTTP", **environment)
    output = run(first_sends)
    assert '"title":"import failed","body":"no such file"' in output
    assert '"title":"export failed"' in output  # The key sees what the shell sent.
    assert '"unread":2' in output
    assert "Add [channels.text] to the config" in output
    first.terminate()
    assert first.wait(30) == 0

    embedded.spawn(*script(restart), ready="serving HTTP", **environment)
    assert "delivered" in run(last_send)
    assert wait_until(embedded.texts) == ["*backup failed*\ntimed out"]
    assert [mail.parsed()["Subject"] for mail in relay.mails] == ["sync failed"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    assert links
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
