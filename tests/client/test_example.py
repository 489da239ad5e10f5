"""The task board, started by its README's commands and used in Chromium."""

import os
import re
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import httpx
import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from ..pages.conftest import chromium  # noqa: F401
from ..support.site import BIN
from ..support.waiting import free_port, wait_until
from .support import CHECKOUT, CLIENT

EXAMPLE = CHECKOUT / "examples" / "task-board"
TITLE = "Check the <b>proofs</b> & {{ 7 * 7 }}"

expect.set_options(timeout=30_000)


class Board:
    """A copy of the example, on ports of its own."""

    def __init__(self, site):
        self.site, self.folder, self.port = site, site.folder / "board", free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        shutil.copytree(EXAMPLE / "task_board", self.folder / "task_board")
        config = self._on_our_ports(EXAMPLE / "handbell.toml")
        (self.folder / "handbell.toml").write_text(f"{config}[metrics]\nlisten = '127.0.0.1:0'\n")
        readme = self._on_our_ports(EXAMPLE / "README.md")
        _, self.set_up, self.handbell, self.app = re.findall(r"```sh\n(.*?)```", readme, re.DOTALL)

    def _on_our_ports(self, file):
        ports = {"8025": self.site.http_port, "8000": self.port}
        return re.sub("|".join(ports), lambda found: str(ports[found[0]]), file.read_text())

    def run(self, block, ready=None):
        """In an environment that is installed and active already."""
        block = re.sub(r"^.*\.venv/bin/activate.*\n", "", block, flags=re.MULTILINE)
        return self.site.spawn(
            *("/bin/bash", "-ec", f"cd board\nunset HANDBELL_CONFIG\n{block}"),
            ready=ready,
            PATH=f"{BIN}:{os.environ['PATH']}",
            PYTHONPATH=f"{CLIENT}:{CHECKOUT}",
            no_proxy="127.0.0.1",
        )

    def rows(self, query):
        with closing(sqlite3.connect(self.folder / "board.db")) as db, db:
            return db.execute(query).fetchall()

    def post(self, path, **options):
        return httpx.post(self.url + path, trust_env=False, verify=False, **options).status_code


@pytest.fixture
def board(embedded):
    board = Board(embedded)
    assert board.run(board.set_up).wait(60) == 0, embedded.logs()
    board.run(board.app, ready="Uvicorn running")
    return board


def test_a_task_rings_the_bell_and_shows_its_outcome_also_after_an_outage(board, chromium):  # noqa: F811
    board.rows("""INSERT INTO outbox VALUES ('bad', '{"type": "unknown", "to": []}', NULL)""")
    assert board.post("/tasks", data={"title": "Made meanwhile", "assignee": "editor"}) == 303
    wait_until(lambda: "The outbox will try again" in board.site.logs())
    board.run(board.handbell, ready="serving HTTP")

    with chromium.new_context() as editors, chromium.new_context() as writers:
        editor, writer = editors.new_page(), writers.new_page()
        editor.goto(board.url)
        writer.goto(f"{board.url}/as/writer")
        writer.locator("handbell-inbox").get_by_role("button").first.click()
        editor.get_by_label("Task", exact=True).fill(TITLE)
        editor.get_by_role("combobox").select_option("writer")
        editor.get_by_role("button", name="Assign").click()
        expect(writer.locator("handbell-inbox").get_by_text(TITLE).last).to_be_visible()
        expect(writer.locator("handbell-inbox").get_by_text("Made meanwhile")).to_have_count(0)

        wait_until(lambda: len(board.rows("SELECT * FROM outcomes")) == 4)
        editor.reload()
        expect(editor.locator("li[id^=task] > strong")).to_have_text([TITLE, "Made meanwhile"])
        expect(editor.get_by_text("console: delivered")).to_have_count(2)
        expect(editor.get_by_text("email: skipped")).to_have_count(2)
    assert board.rows("SELECT key FROM outbox WHERE refusal IS NOT NULL") == [("bad",)]
    wait_until(lambda: board.rows("SELECT key FROM outbox") == [("bad",)])


def test_a_signed_webhook_counts_once_and_no_task_is_kept_without_its_request(board):
    board.rows("INSERT INTO tasks VALUES ('t1', 'A task', 'writer')")
    secret = re.search(r"whsec_\S+", (board.folder / ".env").read_text())[0]
    now = datetime.now(UTC)
    body = """{"id": "evt_1", "type": "delivery.failed", "timestamp": "2027-01-04T09:00:00Z",
               "data": {"key": "t1", "channel": "email"}}"""
    headers = {
        "webhook-id": "evt_1",
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign("evt_1", now, body),
    }
    forged = body.replace("evt_1", "evt_2")
    answers = [
        board.post("/webhooks/handbell", content=one, headers=headers)
        for one in (forged, body, body)
    ]
    assert answers == [400, 204, 204]
    assert board.rows("SELECT event_id, status FROM outcomes") == [("evt_1", "failed")]

    board.rows("CREATE TRIGGER full BEFORE INSERT ON outbox BEGIN SELECT RAISE(FAIL, 'full'); END")
    assert board.post("/tasks", data={"title": "Lost", "assignee": "writer"}) == 500
    assert board.rows("SELECT id FROM tasks") == [("t1",)]
