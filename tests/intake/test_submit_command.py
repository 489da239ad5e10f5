"""`submit`: files, pipes and terminals."""

import json
import os
import pty
import subprocess
from contextlib import suppress
from pathlib import Path

from ..support.site import BIN, request
from .support import NOTHING, only_line, stored


def line(key, **fields):
    return json.dumps(request(key=key, **fields), ensure_ascii=False) + "\n"


def popen(site, *arguments, **streams):
    environment = site.environment | {"TERM": "xterm"}
    return subprocess.Popen([BIN / "handbell", "submit", *arguments], env=environment, **streams)


def test_bad_requests_are_reported_by_line_and_the_good_ones_kept(store):
    lines = [
        line("a"),
        "\n",
        line("cut short")[:30] + "\n",
        line("b", type="alrt"),
        line("a", text="other words"),
        line("large", text="x" * 1024 * 1024),
        line("a"),
        line("c"),
    ]
    done = store.cli("submit", "-", "--json", stdin="".join(lines), exit=1)
    assert [json.loads(result)["key"] for result in done.stdout.splitlines()] == ["a", "a", "c"]
    causes = ["3: not valid JSON", "4: type: unknown", "5: key: conflict", "6: the request is over"]
    for complaint, cause in zip(done.stderr.splitlines(), causes, strict=True):
        assert complaint.startswith(f"handbell: line {cause}")
    assert stored(store).items() >= {"requests": 2, "work": 2}.items()


def test_the_same_requests_saved_on_windows_or_as_an_array_are_repeats(embedded):
    documents = [request("café", key="a"), request("naïve", key="b")]
    lines = line("a", text="café") + "\n" + line("b", text="naïve")
    path, answers = embedded.folder / "requests.json", []
    for raw in (
        lines.encode(),
        lines.replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps(documents, indent=2).encode(),
    ):
        path.write_bytes(raw)
        done = embedded.cli("submit", path)
        assert not done.stderr
        answers.append(done.stdout)
    assert answers[0].count("  accepted  ops: routed\n") == 2
    assert answers[1] == answers[2] == answers[0].replace("accepted", "repeated")


def test_a_missing_file_is_refused_and_an_empty_one_remarked_on(embedded):
    assert "cannot read gone.jsonl" in only_line(embedded.cli("submit", "gone.jsonl", exit=1))
    assert "standard input holds no request" in only_line(embedded.cli("submit", "-"))
    assert stored(embedded) == NOTHING


def test_a_name_that_the_terminal_cannot_show_does_not_stop_the_file(embedded):
    text = line("a", to=[{"person": "zoë"}])
    assert r"zo\xeb" in embedded.cli("submit", "-", stdin=text, PYTHONIOENCODING="ascii").stdout


def test_each_line_of_a_pipe_is_stored_and_answered_before_the_next_is_written(embedded):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with popen(embedded, "-", "--json", text=True, **pipes) as process:
        for count, key in enumerate("abc", start=1):
            print(line(key), end="", file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["key"] == key
            assert stored(embedded)["requests"] == count
    assert process.returncode == 0


def test_when_the_database_goes_away_it_says_which_line_to_resume_from(on_postgres, postgres):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with popen(on_postgres, "-", text=True, **pipes) as process:
        print(line("a"), end="", file=process.stdin, flush=True)
        assert "accepted" in process.stdout.readline()
        postgres.drop_database(on_postgres.database_url)
        results, errors = process.communicate(line("b"))
    assert (process.returncode, results) == (1, "")
    assert errors.startswith("handbell: stopped at line 2: the database is unavailable")


def on_a_terminal(site, *arguments, stdout=None):
    """The exit status, and all that the terminal was sent."""
    ours, theirs = pty.openpty()
    shown = b""
    with (
        popen(site, *arguments, stdout=stdout or theirs, stderr=theirs) as process,
        os.fdopen(ours, "rb", buffering=0) as terminal,
    ):
        os.close(theirs)
        with suppress(OSError):  # How Linux says that the other side has closed.
            while chunk := terminal.read(4096):
                shown += chunk
    return process.returncode, shown.decode()


def test_a_terminal_gets_progress_and_a_summary_while_results_go_to_their_file(embedded):
    source, results = embedded.folder / "many.jsonl", embedded.folder / "results.jsonl"
    source.write_text("".join(line(f"k{n}") for n in range(1500)) + "oops\n")
    with results.open("w") as output:
        status, shown = on_a_terminal(embedded, source, "--json", stdout=output)
    assert status == 1
    for words in ("Submitting", "100%", "line 1501", "1,500 accepted, 1 refused", "no worker"):
        assert words in shown
    keys = [json.loads(result)["key"] for result in results.read_text().splitlines()]
    assert keys == [f"k{n}" for n in range(1500)]


def test_results_that_share_the_terminal_with_the_bar_are_shown_as_they_are(embedded):
    name, source = "[bold]Ann[/] :bell: " + "and so on " * 12 + "Lee", embedded.folder / "one.jsonl"
    source.write_text(line("a", to=[{"person": name}]))
    status, shown = on_a_terminal(embedded, source)
    assert status == 0
    assert f"accepted  {name}: no_channel" in shown


def test_it_says_where_it_stopped_when_nothing_reads_its_results(embedded):
    file = embedded.folder / "many.jsonl"
    file.write_text(line("bad", type="alrt") + "".join(line(str(n)) for n in range(2000)))
    reader, writer = os.pipe()
    os.close(reader)
    process = popen(embedded, file, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    refused, stopped = process.communicate(timeout=60)[1].splitlines()
    assert process.returncode == 1 and "line 1: type" in refused
    last = stored(embedded)["requests"] + 1
    assert last < 2000 and f"stopped after line {last}:" in stopped


def test_a_full_disk_under_the_results_is_named(embedded):
    with Path("/dev/full").open("w") as full:
        pipes = {"stdin": subprocess.PIPE, "stdout": full, "stderr": subprocess.PIPE}
        process = popen(embedded, "-", text=True, **pipes)
    assert "No space left on device" in process.communicate(line("a"), timeout=60)[1]
    assert process.returncode != 0


def test_a_files_name_cannot_steer_the_terminal(embedded):
    assert r"cannot read \x1b[2J" in only_line(embedded.cli("submit", "\x1b[2J", exit=1))
