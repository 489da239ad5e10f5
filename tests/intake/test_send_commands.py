"""`send`, `withdraw`, `list` and `show`."""

import shlex

import pytest

from handbell.standins import faults

from .support import ANN, NOTHING, TOMORROW, deliveries, only_line, stored

ALERT = ("send", "alert", "--room", "ops", "--data", "text=a=b")


def test_send_stores_without_any_secret_and_says_that_no_worker_runs(store):
    no_secrets = dict.fromkeys(
        ("SLACK_BOT_TOKEN", "TWILIO_AUTH_TOKEN", "HANDBELL_ENCRYPTION_KEY"), ""
    )
    done = store.cli(*ALERT, "--tenant", "acme", "--key", "k", **no_secrets)
    assert "no worker is running" in done.stderr
    assert "room ops  routed" in done.stdout
    assert store.sql("SELECT tenant, body FROM deliveries JOIN words ON words.id = words_id") == [
        ("acme", "a=b")
    ]
    assert "nothing new was stored" in store.cli(*ALERT, "--tenant", "acme", "--key", "k").stderr


def test_send_can_wait_for_the_outcome(embedded):
    with embedded.worker():
        done = embedded.cli(*ALERT, "--wait")
        assert "room ops  delivered" in done.stdout and not done.stderr

        embedded.slack.fail(faults.Refuse("not_in_channel"))
        done = embedded.cli(*ALERT, "--wait", exit=1)
        assert "not_in_channel" in done.stdout and "Invite it" in done.stdout

        done = embedded.cli(*ALERT, "--room", "attic", "--wait", exit=1)
        assert "not delivered to everyone" in done.stderr
    assert embedded.texts() == ["a=b", "a=b"]


def test_a_wait_that_runs_out_leaves_the_request_queued(embedded):
    done = embedded.cli(*ALERT, "--wait", "--timeout", 0.1, exit=1)
    assert "no outcome after 0.1 s; see `handbell show req_" in done.stderr
    assert stored(embedded)["work"] == 1


def test_a_dry_run_shows_the_words_and_the_routes_and_stores_nothing(embedded):
    command = ("send", "personal", "--person", "ann", "--data", "text=R&D", "--dry-run")
    table = embedded.cli(*command).stdout
    lines = [line.strip() for line in table.splitlines()]
    assert lines[:4] == ["person ann", "console  selected", "title: Hello", "| R&D"]
    assert "no phone" in table and "&amp;" not in table
    [result] = embedded.json(*command, "--phone", ANN["phone"])
    words = {one["channel"]: one["body"] for one in result["notices"][0]["deliveries"]}
    assert (words["text"], words["slack"]) == ("Hello\nR&D", "*Hello*\nR&amp;D")
    assert stored(embedded) == NOTHING


@pytest.mark.parametrize(
    ("arguments", "line"),
    [
        ("send alert", "to: needs at least one recipient; give --room or --person"),
        ("send alert --room ops", "data: lacks what the template needs: 'text' is undefined"),
        ("send alert --room ops --data text=\udcff", "data.text: holds a lone surrogate"),
        ("withdraw req_0", "no request has that id"),
        ("withdraw dlv_0", "that is not a request; `handbell show` gives its req_ id"),
        ("show req_0", "no request, notice or delivery has that id; `handbell list` shows ids"),
    ],
    ids=ascii,
)
def test_a_refusal_is_one_line_and_stores_nothing(embedded, arguments, line):
    assert only_line(embedded.cli(*shlex.split(arguments), exit=1)) == f"handbell: {line}"
    assert stored(embedded) == NOTHING


@pytest.mark.parametrize("option", ["--data", "--phone"])
def test_wrong_usage_exits_with_2_and_names_the_option(embedded, option):
    assert option in embedded.cli(*ALERT, option, "1", exit=2).stderr.splitlines()[-1]


def test_withdraw_lists_what_became_of_each_delivery(embedded):
    result = embedded.submit(type="personal", to=[ANN])
    ids = deliveries(result)
    assert embedded.cli("withdraw", result["id"]).stdout.splitlines() == [
        "Withdrawn: 1 cancelled, too late for 1.",
        f"cancelled  {ids['text']}",
        f"too late   {ids['console']}",
    ]
    [answer] = embedded.json("withdraw", result["id"])
    assert (answer["cancelled"], answer["too_late"]) == ([ids["text"]], [ids["console"]])


def test_list_is_newest_first_and_says_when_there_is_more(store):
    ids = store.queue_many(map(str, range(520)))[::-1]
    assert [one["id"] for one in store.json("list", "--limit", 0)] == ids
    done = store.cli("list")
    heading, *rows = done.stdout.splitlines()
    assert heading.startswith("ID") and [row.split()[0] for row in rows] == ids[:50]
    assert "--limit 0 lists all" in done.stderr


def test_each_filter_of_list_narrows_it(embedded):
    wanted = {"type": "chat", "tenant": "acme", "key": "k"}
    id = embedded.queue(**wanted)
    embedded.queue(**wanted | {"tenant": "rival"})
    embedded.queue(**wanted | {"key": "other"})
    embedded.queue_many(["queued"], tenant="acme")
    embedded.queue(tenant="acme", to=[{"room": "attic"}])

    def listed(filters):
        return [one["id"] for one in embedded.json("list", *filters.split())]

    assert listed("--tenant acme --key k") == [id]
    assert len(listed("--status skipped --channel hq")) == 1
    assert len(listed("--reason no_credentials")) == 3


def test_show_answers_why_a_person_did_not_get_it(embedded):
    result = embedded.submit(type="personal", to=[ANN], send_at=TOMORROW)
    story = embedded.cli("show", result["id"]).stdout
    for sentence in (
        "The inbox shows it from 2100-01-01 09:00:00 UTC.",
        "It is scheduled for 2100-01-01 09:00:00 UTC.",
        "Add [channels.email] to the config",
        "The tenant has not connected Slack",
        "teams, hq: unsupported. The type does not offer it.",
    ):
        assert sentence in story
    assert ANN["phone"] not in story


def test_show_takes_the_id_of_a_request_a_notice_or_a_delivery(embedded):
    result = embedded.submit()
    [notice] = result["notices"]
    assert embedded.json("show", result["id"]) == [result]
    assert embedded.json("show", notice["id"]) == [notice]
    [delivery] = embedded.json("show", deliveries(result)["hq"])
    assert [event["kind"] for event in delivery["events"]] == ["queued"]


def test_a_name_cannot_steer_the_terminal_or_break_an_ascii_one(embedded):
    result = embedded.submit(type="sms", to=[{"person": "zoë\x1b[2J\n"}])
    for command in (["list"], ["show", result["id"]]):
        assert r"zo\xeb\x1b[2J\n" in embedded.cli(*command, PYTHONIOENCODING="ascii").stdout
