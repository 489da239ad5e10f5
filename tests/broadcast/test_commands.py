"""`broadcast`, `batch` and the batch routes, as a user meets them."""

import json
import os
import pty
import signal
import subprocess
from contextlib import contextmanager, suppress

from ..api.support import problem, served
from ..support.site import BIN, request
from ..support.waiting import wait_until
from ..timing.support import bodies, people, text_type
from .support import broadcast, notices, phone, table, words_by_person

FROM_STDIN = ("broadcast", "sms", "-", "--batch", "b")


# Long rows are stored in small groups, so a short file has several.
LONG_ROWS = "person,phone,text,unused\n" + "".join(
    f"u{n},{phone(n)},hello {n},{'x' * 10_000}\n" for n in range(150)
)


@contextmanager
def halfway(site):
    """A broadcast that has stored some rows, and has been given only half of its file."""
    with subprocess.Popen(
        [BIN / "handbell", *FROM_STDIN, "--yes"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        cwd=site.folder,
        env=site.environment,
    ) as process:
        process.stdin.write(LONG_ROWS[: len(LONG_ROWS) // 2])
        process.stdin.flush()
        wait_until(lambda: notices(site))
        yield process


def test_killed_halfway_and_run_again_it_reaches_each_person_once(site):
    with site.worker():
        with halfway(site) as process:
            process.kill()
            assert process.wait() == -signal.SIGKILL
        [done] = site.json(*FROM_STDIN, "--yes", stdin=LONG_ROWS)
        site.wait_until_settled()
    assert 0 < done["already_in_batch"] < 150 == done["already_in_batch"] + done["people"]
    assert sorted(bodies(site)) == sorted(f"hello {n}" for n in range(150))


def test_ctrl_c_says_how_to_go_on_and_how_to_stop_what_is_stored(embedded):
    with halfway(embedded) as process:
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
        said = process.stderr.read()
    assert "run this command again" in said and "batch withdraw" in said


def test_a_preview_tells_all_and_stores_nothing(store):
    store.configure(types={"sms": text_type(body="{{ text }} {{ price }}")})
    broadcast(store, table(1), data={"price": 1})
    csv = table(3, "é" * 200) + f"u1,{phone(1)},x\nu4,,x\n,{phone(5)},x\n"
    arguments = (*FROM_STDIN, "--data", "price:=1.50")
    done = store.cli(*arguments, stdin=csv, exit=1)
    for expected in (
        f"| {'é' * 200} 1 1.50",
        "3 people would join the batch 'b'.",
        "2 to send, in 4 segments",
        "1 skipped (no_address), first on line 6: There is no phone",
        "Already in the batch: 1",
        "Rows that repeat a person: 1",
        "Bad rows: 1",
        "add --yes",
    ):
        assert expected in done.stdout
    assert "line 7: person: must not be empty" in done.stderr
    [shown] = store.json(*arguments, "--tenant", "acme", stdin=csv, exit=1)
    assert (shown["people"], shown["segments"], shown["dry_run"]) == (4, 6, True)
    assert shown["first"]["recipient"] == {"person": "u0"}
    assert (notices(store), store.sql("SELECT tenant FROM batches")) == (1, [("default",)])


def test_on_a_terminal_it_shows_progress_and_its_options_reach_the_notices(embedded):
    csv = f"person;phone;Text;E-Mail Address\r\nu1;{phone(1)};Zoë;x\r\n"
    (embedded.folder / "a.csv").write_bytes(csv.encode("cp1252"))
    options = ["--encoding", "cp1252", "--send-at", "2999-01-01T00:00Z", "--yes"]
    screen, terminal = pty.openpty()
    printed = subprocess.check_output(
        [BIN / "handbell", "broadcast", "sms", "a.csv", "--batch", "b", *options],
        stderr=terminal,
        text=True,
        cwd=embedded.folder,
        env=embedded.environment | {"TERM": "xterm"},
    )
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # How Linux says that a terminal has no more.
        while more := os.read(screen, 4096):
            shown += more
    os.close(screen)
    assert b"Storing row 1" in shown
    assert b"no template uses the column" in shown
    assert printed.startswith("1 person joined the batch 'b'.")
    assert words_by_person(embedded) == {"u1": "Zoë"}
    assert embedded.sql("SELECT due_at FROM deliveries") == [(32472144000,)]


def test_send_and_submit_tell_who_was_left_out_and_a_batch_is_shown_and_withdrawn(embedded):
    broadcast(embedded, table(2) + "u9,,hi\n")
    sent = embedded.cli("send", "sms", "--person", "u1", "--data", "text=hi", "--batch", "b")
    assert "1 left out, as already in the batch" in sent.stderr
    more = json.dumps(request(type="sms", batch="b", to=people(3)))
    assert "u2: routed; 2 already in the batch" in embedded.cli("submit", "-", stdin=more).stdout
    shown = embedded.cli("batch", "show", "b").stdout
    assert "3 queued, 1 skipped" in shown and "no_address" in shown
    [stopped] = embedded.json("batch", "withdraw", "b")
    assert (stopped["withdrawn"], stopped["notices"]) == (True, 4)
    assert stopped["deliveries"] == {"text": {"cancelled": 3, "skipped": 1}}
    assert "The recipient has no address" in shown
    missing = embedded.cli("batch", "withdraw", "b", "--tenant", "x", exit=1)
    assert "the tenant 'x' has no batch named 'b'" in missing.stderr


def test_a_tenant_shows_and_withdraws_only_its_own_batch_over_http(store):
    with served(store) as api:
        api.acme.submit(type="sms", batch="2027/03 é", to=people(2))
        path = "/v1/batches/2027%2F03 é"
        problem(api.globex.get(path), 404)
        problem(api.globex.post(f"{path}/withdraw"), 404)
        shown = api.operator.read(path, tenant="acme")
        assert (shown["withdrawn"], shown["deliveries"]) == (False, {"text": {"queued": 2}})
        stopped = api.acme.post(f"{path}/withdraw").json()
        assert stopped["reasons"] == [
            {"channel": "text", "status": "cancelled", "reason": "withdrawn", "count": 2}
        ]
        assert api.acme.post(f"{path}/withdraw").json() == stopped == api.acme.read(path)
